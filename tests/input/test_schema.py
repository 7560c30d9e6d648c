#!/usr/bin/python3
"""The JSON Schema accepts every shipped scenario, refuses mistakes, and has no key that the manual lacks."""

import json
import os
import re
import subprocess
import unittest
from pathlib import Path

import jsonschema
import yaml

SOURCE = Path(os.environ["KS_SOURCE_DIR"])
SCHEMA = json.loads(subprocess.check_output([os.environ["KSIM"], "schema"]))
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
REFERENCE = (SOURCE / "docs/scenario.md").read_text()


def faults(text):
    # Editors see a scenario as JSON, where dates and keys are strings.
    scenario = json.loads(json.dumps(yaml.safe_load(text), default=str))
    return [error.message for error in VALIDATOR.iter_errors(scenario)]


class Schema(unittest.TestCase):
    def test_it_is_a_schema(self):
        jsonschema.Draft7Validator.check_schema(SCHEMA)

    def test_shipped_scenarios_are_valid(self):
        paths = sorted((SOURCE / "scenarios").glob("*.yaml"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                self.assertEqual(faults(path.read_text()), [])

    def test_the_reference_example_is_valid_and_runs(self):
        [example] = re.findall(r"```yaml\n(.*?)```", REFERENCE, re.S)
        self.assertEqual(faults(example), [])
        subprocess.run([os.environ["KSIM"], "run", "-"], input=example.encode(), capture_output=True, check=True)

    def test_mistakes_are_not(self):
        for text in ("workload: []", "workloads: [{name: w, replcas: 2}]", "workloads: [{replicas: 2}]",
                     "workloads: [{name: w, kind: Service}]", "workloads: [{name: w, requests: {memory: 16GB}}]",
                     "nodeGroups: [{name: n, max: -1}]", "timing: {bootTime: {uniform: soon}}",
                     "events: [{at: 5 min, cordon: {}}]", "autoscaler: {expandr: random}"):
            with self.subTest(text):
                self.assertTrue(faults(text))

    def test_the_reference_names_every_key(self):
        sections = {key: value.get("items", value) for key, value in SCHEMA["properties"].items()}
        del sections["autoscaler"]  # Each has a page of its own.
        keys = {*sections, *(key for section in sections.values() for key in section.get("properties", {}))}
        self.assertEqual([key for key in sorted(keys) if not re.search(rf"\b{key}\b", REFERENCE)], [])


if __name__ == "__main__":
    unittest.main()
