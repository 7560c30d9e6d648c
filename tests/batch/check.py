#!/usr/bin/env python3
"""Tries the files of docs/examples on a real Slurm and a real Kubernetes control plane. `./dev batch` runs this."""

import os
import re
import subprocess
import unittest

import yaml
from command_line import KSIM, SOURCE, CommandTest
from controlplane import ControlPlane, path_of, wait_for
from slurm import slurm

EXAMPLES = SOURCE / "docs/examples"
SCENARIO = SOURCE / "scenarios/headroom.yaml"


class BatchTest(CommandTest):
    def assert_as_on_one_machine(self, sweep, runs):
        self.ksim("sweep", *sweep, "--out", "single")
        self.assertEqual(len(self.rows("merged/runs.csv")), runs)
        for name in ("runs.csv", "summary.csv"):
            self.assertEqual(self.contents("merged")[name], self.contents("single")[name])


class Slurm(BatchTest):
    def test_the_merged_shards_of_a_job_array_equal_a_sweep_on_one_machine(self):
        sweep = [SCENARIO, "--vary", "workloads.spare.replicas=0..4", "--vary", "autoscaler.scanInterval=10s,1m",
                 "--runs", "10"]
        with slurm() as variables:
            def sbatch(*words):
                done = subprocess.run(["sbatch", "--parsable", *words], cwd=self.folder, env=variables | {"KSIM": KSIM},
                                      capture_output=True, text=True, timeout=300)
                logs = "".join(log.read_text() for log in self.folder.glob("*.out"))
                self.assertEqual(done.returncode, 0, done.stderr + logs)
                return done.stdout.strip()

            array = sbatch(EXAMPLES / "sweep.sbatch", "shards", *sweep)
            sbatch("--wait", f"--dependency=afterok:{array}", "--kill-on-invalid-dep=yes",
                   "--wrap", '"$KSIM" merge shards/* --out merged')
        self.assertEqual(len(list(self.folder.glob("shards/*/runs.csv"))), 8)
        self.assert_as_on_one_machine(sweep, runs=100)


class Kubernetes(BatchTest):
    def setUp(self):
        super().setUp()
        if "KUBE_BIN" not in os.environ:
            self.fail("set KUBE_BIN to a folder that holds kube-apiserver and kube-controller-manager")

    def run_as_a_kubelet_would(self, pod):
        """With the pod's own command and variables, and with folders in the place of its volumes."""
        [container] = pod["spec"]["containers"]
        variables = {}
        for entry in container["env"]:
            if "value" in entry:
                variables[entry["name"]] = entry["value"]
            else:
                kind, key = re.fullmatch(r"metadata\.(\w+)\['(.*)'\]", entry["valueFrom"]["fieldRef"]["fieldPath"]).groups()
                variables[entry["name"]] = pod["metadata"][kind][key]
        words = [re.sub(r"\$\((\w+)\)", lambda match: variables[match[1]], word)
                 for word in container["command"] + container["args"]]
        for mount in container["volumeMounts"]:
            words = [word.replace(mount["mountPath"], mount["name"]) for word in words]
        self.assertEqual(words[0], "ksim")
        self.ksim(*words[1:], env=variables)

    def test_the_job_is_accepted_and_its_pods_make_the_whole_sweep(self):
        with ControlPlane() as plane:
            for item in yaml.safe_load_all((EXAMPLES / "sweep-job.yaml").read_text()):
                plane.call("POST", path_of(item["kind"], "default") + "?fieldValidation=Strict", item)
            plane.start_controllers("--controllers=job")
            wait_for(lambda: len(plane.items("Pod")) == 4, 120, "the Job's pods", step=0.5)
            pods = plane.items("Pod")
        (self.folder / "input").mkdir()
        self.write("input/scenario.yaml", SCENARIO.read_text())
        for pod in pods:
            self.run_as_a_kubelet_would(pod)
        self.ksim("merge", *self.folder.glob("results/shard-*"), "--out", "merged")
        self.assert_as_on_one_machine([SCENARIO, "--vary", "workloads.spare.replicas=0..4", "--runs", "20"], runs=100)


if __name__ == "__main__":
    unittest.main(verbosity=2, warnings="ignore")
