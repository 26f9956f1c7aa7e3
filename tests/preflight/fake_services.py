"""The APIs beside Compute Engine."""

import re


class FakeServices:
    """Everything is enabled and allowed, until a test says otherwise."""

    def __init__(self):
        self.disabled, self.withheld, self.buckets = set(), set(), {"acme-tfstate"}
        self.policies, self.quotas = {}, {}
        self.versions = {"REGULAR": ["1.35.1-gke.100", "1.34.4-gke.200"]}

    def answer(self, path, query, body):
        """The reply, or None if there is no such thing."""
        for pattern, make in self._routes(query, body):
            if match := re.fullmatch(pattern, path):
                return make(*match.groups())
        return None

    def add_quota(self, service, quota_id, value, **dimensions):
        entry = {"dimensions": dimensions, "details": {"value": str(value)} if value else {}}
        infos = self.quotas.setdefault(service, {})
        infos.setdefault(quota_id, {"quotaId": quota_id, "dimensionsInfos": []})
        infos[quota_id]["dimensionsInfos"].append(entry | {"applicableLocations": ["us-central1"]})

    def _routes(self, query, body):
        project = r"/v\d/projects/[^/]+"
        yield (
            rf"{project}/services/(.+)",
            lambda name: {"state": "DISABLED" if name in self.disabled else "ENABLED"},
        )
        yield (
            rf"{project}:testIamPermissions",
            lambda: self._granted(body["permissions"]),
        )
        yield (
            r"/storage/v1/b/([^/]+)/iam/testPermissions",
            lambda name: self._granted(query["permissions"]) if name in self.buckets else None,
        )
        yield (
            rf"{project}/policies/(.+):getEffectivePolicy",
            lambda name: (
                {"spec": {"rules": [self.policies[name]]}} if name in self.policies else {}
            ),
        )
        yield (
            rf"{project}/locations/[^/]+/serverConfig",
            lambda: {
                "channels": [{"channel": c, "validVersions": v} for c, v in self.versions.items()],
                "validMasterVersions": [v for each in self.versions.values() for v in each],
            },
        )
        yield (
            rf"{project}/locations/global/services/(\w+)\.googleapis\.com/quotaInfos",
            lambda name: self._quota_page(name, int(query.get("pageToken", ["0"])[0])),
        )

    def _quota_page(self, service, index):
        """One quota on each page, after an empty one."""
        infos = [None, *self.quotas.get(service, {}).values()]
        following = {"nextPageToken": str(index + 1)} if infos[index + 1 :] else {}
        return ({"quotaInfos": [infos[index]]} if index else {}) | following

    def _granted(self, permissions):
        return {"permissions": [name for name in permissions if name not in self.withheld]}
