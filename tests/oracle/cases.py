#!/usr/bin/env python3
"""Seeded cases for record.py, each family aimed at one corner of the scheduler.

usage: cases.py corners COUNT     COUNT cases of each family
       cases.py wording           one failure for each reason, valid on every version
"""

import json
import random
import sys

ZONE, HOST, ZONES, DRIVER = "topology.kubernetes.io/zone", "kubernetes.io/hostname", ["a", "b", "c"], "disk.example.com"
ROOMY_CASES = 14
REQUIRED, PREFERRED = (f"{kind}DuringSchedulingIgnoredDuringExecution" for kind in ("required", "preferred"))


def is_in(key, *values):
    return {"key": key, "operator": "In", "values": list(values)}


class Case:
    def __init__(self, name, nodes=None, fill=True):
        self.name, self.objects, self.pods, self.random = name, [], [], random.Random(name)
        self.pick, self.chance = self.random.choice, lambda share: self.random.random() < share
        self.add("scheduling.k8s.io/v1", "PriorityClass", "high", value=1000)
        self.nodes = [self.node(i) for i in range(nodes or self.random.randint(3, 6))]
        for node in self.nodes:
            for _ in range(self.random.randint(0, 3) if fill else 0):
                self.pod(node)
        self.probe = self.pod(None)

    def add(self, version, kind, name, meta=None, **fields):
        self.objects.append({"apiVersion": version, "kind": kind, "metadata": {"name": name, **(meta or {})}, **fields})
        return self.objects[-1]

    def node(self, index):
        name = f"n{index}"
        room = {"cpu": self.pick(["2", "4", "3920m"]), "memory": self.pick(["4Gi", "8Gi", "15000Mi"]), "pods": "110"}
        return self.add("v1", "Node", name, {"labels": {HOST: name, ZONE: ZONES[index % 3]}}, spec={}, status={
            "allocatable": room, "capacity": room, "conditions": [{"type": "Ready", "status": "True"}]})

    def requests(self):
        return {"cpu": self.pick(["100m", "250m", "600m"]), "memory": self.pick(["128Mi", "500Mi", "1Gi"])}

    def pod(self, node):
        spec = {"containers": [{"name": "c", "image": "app:1", "resources": {"requests": self.requests()}}]}
        labels = {"app": self.pick(["web", "db"]), "rev": self.pick("12")}
        pod = self.add("v1", "Pod", f"p{len(self.pods)}" if node else "probe", {"namespace": "default", "labels": labels}, spec=spec)
        if node:
            spec["nodeName"] = node["metadata"]["name"]
            pod["status"] = {"phase": "Running", "startTime": f"2026-01-01T00:{len(self.pods):02}:00Z",
                             "conditions": [{"type": "Ready", "status": "True"}]}
        self.pods.append(pod)
        return pod

    def some_pods(self, share):
        return [pod for pod in self.pods if pod is self.probe or self.chance(share)]

    def may_preempt(self):
        if self.chance(0.5):
            self.probe["spec"]["priorityClassName"] = "high"

    def storage_class(self, name, mode="WaitForFirstConsumer", provisioner=DRIVER, **fields):
        self.add("storage.k8s.io/v1", "StorageClass", name, provisioner=provisioner, volumeBindingMode=mode, **fields)

    def claim(self, name, class_name="", size="10Gi", mode="ReadWriteOnce"):
        return self.add("v1", "PersistentVolumeClaim", name, {"namespace": "default"}, spec=claim_spec(class_name, size, mode))

    def bound_claim(self, name, labels=None, zone=None, mode="ReadWriteOnce"):
        claim = self.claim(name, mode=mode)
        claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
        claim["spec"]["volumeName"], claim["status"] = f"pv-{name}", {"phase": "Bound"}
        spec = {"accessModes": [mode], "capacity": {"storage": "10Gi"}, "csi": {"driver": DRIVER, "volumeHandle": name},
                "claimRef": {"namespace": "default", "name": name}}
        if zone:
            spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": [{"matchExpressions": [is_in(ZONE, zone)]}]}}
        return self.add("v1", "PersistentVolume", f"pv-{name}", {"labels": labels or {}}, spec=spec, status={"phase": "Bound"})

    def attach_limits(self, counts, driver=DRIVER):
        for node in self.nodes:
            name = node["metadata"]["name"]
            self.add("storage.k8s.io/v1", "CSINode", name, spec={"drivers": [
                {"name": driver, "nodeID": name, "allocatable": {"count": self.pick(counts)}}]})

    def configure(self, plugin=None, plugins=None, **args):
        profile = {"schedulerName": "default-scheduler", "plugins": plugins or {},
                   "pluginConfig": [{"name": plugin, "args": args}] if plugin else []}
        self.objects.append({"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration", "profiles": [profile]})


def claim_spec(class_name, size="10Gi", mode="ReadWriteOnce"):
    return {"accessModes": [mode], "storageClassName": class_name, "resources": {"requests": {"storage": size}}}


def mount(pod, **source):
    volumes = pod["spec"].setdefault("volumes", [])
    volumes.append({"name": f"v{len(volumes)}", **source})


def mount_claim(pod, name):
    mount(pod, persistentVolumeClaim={"claimName": name})


def container(pod):
    return pod["spec"]["containers"][0]


def pod_level(case):
    for pod in case.some_pods(0.5):
        amounts = {"cpu": case.pick(["700m", "1", "2500m"]), "memory": case.pick(["1Gi", "3Gi"])}
        named = case.pick([["cpu"], ["memory"], ["cpu", "memory"]])
        pod["spec"]["resources"] = {case.pick(["requests", "limits"]): {name: amounts[name] for name in named}}
        for name in case.pick([[], ["cpu"], ["cpu", "memory"]]):
            del container(pod)["resources"]["requests"][name]
    case.may_preempt()


def overhead(case):
    fixed = {"cpu": case.pick(["250m", "1500m", "3"]), "memory": "300Mi"}
    case.add("node.k8s.io/v1", "RuntimeClass", "sandbox", handler="sandbox", overhead={"podFixed": fixed},
             **({"scheduling": {"nodeSelector": {ZONE: case.pick(ZONES)}}} if case.chance(0.3) else {}))
    for pod in case.some_pods(0.3):
        pod["spec"]["runtimeClassName"] = "sandbox"
        if case.chance(0.3):
            container(pod)["resources"] = {}
    case.may_preempt()


def ephemeral(case):
    zones = case.random.sample(ZONES + ["d"], 2)
    case.storage_class("wait", allowedTopologies=[{"matchLabelExpressions": [{"key": ZONE, "values": zones}]}])
    case.storage_class("now", mode="Immediate")
    case.attach_limits([1, 2, 3])
    for pod in case.some_pods(0.7):
        class_name, name = case.pick(["wait"] * 4 + ["now"]), f"{pod['metadata']['name']}-v0"
        mount(pod, ephemeral={"volumeClaimTemplate": {"spec": claim_spec(class_name)}})
        if pod is not case.probe:
            case.bound_claim(name)
        elif case.chance(0.3):
            case.bound_claim(name, zone=case.pick(zones))
        else:
            case.claim(name, class_name)


def host_addresses(case):
    for pod in case.some_pods(0.9):
        port = {"containerPort": 80, "protocol": case.pick(["TCP", "TCP", "TCP", "SCTP"])}
        if case.chance(0.3):
            pod["spec"]["hostNetwork"] = True
        else:
            port |= {"hostPort": 80, "hostIP": case.pick(["0.0.0.0", "127.0.0.1", "127.0.0.2"])}
        if case.chance(0.3):
            policy = {"restartPolicy": "Always"} if case.chance(0.6) else {}
            pod["spec"]["initContainers"] = [{"name": "i", "image": "app:1", "ports": [port], **policy}]
        else:
            container(pod)["ports"] = [port]
    case.may_preempt()


def inline_disks(case):
    kind = case.pick(["awsElasticBlockStore", "gcePersistentDisk", "iscsi", "rbd"])
    for pod in case.some_pods(0.9):
        name = case.pick(["vol-1", "vol-1", "vol-2"])
        source = {"awsElasticBlockStore": {"volumeID": name}, "gcePersistentDisk": {"pdName": name},
                  "iscsi": {"targetPortal": "127.0.0.1:3260", "iqn": f"iqn.2001-04.com.example:{name}", "lun": 0},
                  "rbd": {"monitors": ["127.0.0.1:6789"], "image": name}}[kind]
        mount(pod, **{kind: source | {"readOnly": case.chance(0.6)}})
    case.may_preempt()


def shared_claims(case):
    case.attach_limits([1, 2])
    for name in "xyz":
        case.bound_claim(name, mode="ReadWriteMany")
    for pod in case.some_pods(0.9):
        for name in case.random.sample("xyz", case.pick([1, 2])):
            mount_claim(pod, name)
    case.may_preempt()


def volume_zones(case):
    beta = "failure-domain.beta.kubernetes.io/zone"
    for node in case.nodes:
        labels = node["metadata"]["labels"]
        zone = labels.pop(ZONE)
        labels |= {key: zone for key in case.pick([[], [beta], [ZONE], [ZONE], [beta, ZONE]])}
    case.bound_claim("data", labels={case.pick([beta, ZONE]): case.pick(["a", "b__c", "d"])})
    mount_claim(case.probe, "data")


def storage_capacity(case):
    case.storage_class("wait")
    case.add("storage.k8s.io/v1", "CSIDriver", DRIVER, spec={"storageCapacity": case.chance(0.85)})
    for zone in case.random.sample(ZONES, 2):
        largest = {"maximumVolumeSize": "5Gi"} if case.chance(0.3) else {}
        case.add("storage.k8s.io/v1", "CSIStorageCapacity", zone, {"namespace": "default"}, storageClassName="wait",
                 nodeTopology={"matchLabels": {ZONE: zone}}, capacity=case.pick(["8Gi", "100Gi"]), **largest)
    case.claim("data", "wait")
    mount_claim(case.probe, "data")


def pod_terms(case):
    for name in ("red", "blue"):
        case.add("v1", "Namespace", name, {"labels": {"colour": name}})
    for pod in case.pods[:-1]:
        pod["metadata"]["namespace"] = case.pick(["default", "red", "blue"])
    for pod in case.some_pods(0.3):
        term = {"topologyKey": case.pick([HOST, ZONE]), "labelSelector": {"matchLabels": {"app": case.pick(["web", "db"])}},
                "namespaceSelector": {"matchExpressions": case.pick([
                    [], [is_in("colour", "red")], [is_in("colour", "red") | {"operator": "NotIn"}],
                    [is_in("kubernetes.io/metadata.name", "blue", "default")]])},
                **case.pick([{}, {"matchLabelKeys": ["rev"]}, {"mismatchLabelKeys": ["rev"]}])}
        rule = {REQUIRED: [term]} if case.chance(0.5) else {PREFERRED: [{"weight": case.pick([7, 29, 100]), "podAffinityTerm": term}]}
        pod["spec"]["affinity"] = {case.pick(["podAffinity", "podAntiAffinity"]): rule}
    if case.chance(0.4):
        case.configure("InterPodAffinity", hardPodAffinityWeight=case.pick([0, 50]), ignorePreferredTermsOfExistingPods=case.chance(0.5))


def named_nodes(case):
    def term():
        return {"matchFields": [is_in("metadata.name", case.pick(["n0", "n1", "n2", "absent"])) for _ in range(case.pick([1, 1, 2]))]}

    case.probe["spec"]["affinity"] = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term() for _ in range(case.pick([1, 2]))]}}}
    container(case.probe)["resources"]["requests"]["cpu"] = case.pick(["1", "1900m", "3800m"])
    case.may_preempt()


def default_spread(case):
    own = {"matchLabels": {"app": "web"}}
    kind = case.pick(["ReplicaSet", "StatefulSet"])
    members = [pod for pod in case.pods if pod is case.probe or pod["metadata"]["labels"]["app"] == "web"]
    case.add("apps/v1", kind, "web", {"namespace": "default"}, spec={"replicas": len(members), "selector": own, "template": {
        "metadata": {"labels": own["matchLabels"]}, "spec": {"containers": [{"name": "c", "image": "app:1"}]}}})
    for pod in members:
        pod["metadata"]["labels"]["app"] = "web"
        pod["metadata"]["ownerReferences"] = [{"apiVersion": "apps/v1", "kind": kind, "name": "web", "uid": "web", "controller": True}]
    if case.chance(0.4):
        del case.pick(case.nodes)["metadata"]["labels"][ZONE]
    if case.chance(0.5):
        case.configure("PodTopologySpread", defaultingType="List", defaultConstraints=[
            {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": case.pick(["DoNotSchedule", "ScheduleAnyway"])} for key in (ZONE, HOST)])


def other_resources(case):
    amounts = {"hugepages-2Mi": "512Mi", "example.com/fpga": "1", "ephemeral-storage": "2Gi"}
    for node in case.nodes:
        node["status"]["allocatable"] |= {name: room for name, room in
                                          zip(amounts, ("1Gi", "3", "9Gi")) if case.chance(0.8)}
    for pod in case.some_pods(0.5):
        container(pod)["resources"]["limits"] = {name: amounts[name] for name in amounts if case.chance(0.5)}
    resources = [{"name": name, "weight": 1} for name in ("cpu", "memory", *amounts)]
    case.pick([lambda: case.configure("NodeResourcesBalancedAllocation", resources=resources),
               lambda: case.configure("NodeResourcesFit", scoringStrategy={"type": "MostAllocated", "resources": resources}),
               lambda: case.configure("NodeResourcesFit", ignoredResourceGroups=["example.com"])])()


def profile_rules(case):
    container(case.probe)["resources"]["requests"]["cpu"] = case.pick(["1", "3900m"])
    case.nodes[0]["spec"]["taints"] = [{"key": "closed", "effect": "NoSchedule"}]
    case.may_preempt()
    if case.chance(0.5):
        case.configure("NodeAffinity", addedAffinity={
            REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [is_in(ZONE, *case.random.sample(ZONES, 2))]}]},
            PREFERRED: [{"weight": 30, "preference": {"matchExpressions": [is_in(HOST, "n1", "n4")]}}]})
    else:
        point, name = case.pick([("filter", "TaintToleration"), ("postFilter", "DefaultPreemption"),
                                 ("multiPoint", "DynamicResources"), ("multiPoint", "NodeResourcesFit")])
        case.configure(plugins={point: {"disabled": [{"name": name}]}})


FAMILIES = [pod_level, overhead, ephemeral, host_addresses, inline_disks, shared_claims, volume_zones,
            storage_capacity, pod_terms, named_nodes, default_spread, other_resources, profile_rules]


def wording():
    def start(name):
        case = Case(f"wording-{name}", nodes=3, fill=False)
        for node in case.nodes:
            case.pod(node)["metadata"]["labels"] = {"app": "other"}
        return case, case.probe["spec"]

    def about_others(kind, app):
        return {kind: {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": app}}}]}}

    case, spec = start("taints")
    case.nodes[0]["spec"]["taints"] = [{"key": "team", "value": "x", "effect": "NoSchedule"}]
    case.nodes[1]["spec"] = {"unschedulable": True, "taints": [{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}]}
    spec["nodeSelector"] = {"disk": "ssd"}
    yield case
    case, spec = start("too-large")
    spec["priorityClassName"], container(case.probe)["resources"] = "high", {"requests": {"cpu": "64"}}
    yield case
    case, spec = start("named-node")
    spec["affinity"] = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [{"matchFields": [is_in("metadata.name", "n1")]}]}}}
    container(case.probe)["resources"] = {"requests": {"cpu": case.nodes[1]["status"]["allocatable"]["cpu"]}}
    yield case
    case, spec = start("affinity")
    spec["affinity"] = about_others("podAffinity", "absent")
    yield case
    case, spec = start("anti-affinity")
    spec["affinity"] = about_others("podAntiAffinity", "other")
    yield case
    case, spec = start("spread")
    spec["topologySpreadConstraints"] = [{"maxSkew": 1, "topologyKey": "rack", "whenUnsatisfiable": "DoNotSchedule"}]
    yield case
    for name in ("missing-claim", "immediate", "volume-affinity", "no-volume", "missing-volume"):
        case, spec = start(name)
        mount_claim(case.probe, "data")
        case.storage_class("now", mode="Immediate")
        case.storage_class("local", provisioner="kubernetes.io/no-provisioner")
        if name in ("immediate", "no-volume"):
            case.claim("data", "now" if name == "immediate" else "local")
        elif name != "missing-claim":
            volume = case.bound_claim("data", zone="d")
            if name == "missing-volume":
                case.objects.remove(volume)
        yield case


def corners(count):
    """After the first few of a family, a cluster has one node, so that more pods fail or preempt."""
    for family in FAMILIES:
        for index in range(count):
            case = Case(f"{family.__name__.replace('_', '-')}-{index}", nodes=None if index < ROOMY_CASES else 1)
            family(case)
            yield case


if __name__ == "__main__":
    for each in wording() if sys.argv[1] == "wording" else corners(int(sys.argv[2])):
        print(json.dumps({"name": each.name, "objects": each.objects}))
