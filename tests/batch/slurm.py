"""A real Slurm of one node on loopback, with a key, ports and folders of its own.

Needs Debian's slurmctld, slurmd, slurm-client and munge.
"""

import getpass
import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from controlplane import free_port, wait_for

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser={user}
SlurmdUser={user}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES State=UP
"""


@contextmanager
def slurm():
    """Gives the environment in which sbatch reaches it."""
    with tempfile.TemporaryDirectory(prefix="slurm-") as name, ExitStack() as daemons:
        folder = Path(name)
        folder.chmod(0o755)  # munged wants the way to its socket open.
        (folder / "slurm.conf").write_text(CONFIGURATION.format(
            host=socket.gethostname().split(".")[0], user=getpass.getuser(), folder=folder,
            controller_port=free_port(), node_port=free_port()))
        # Variables of a real cluster would redirect or change the jobs.
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("SLURM_", "SBATCH_"))}
        environment |= {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": os.environ["PATH"] + ":/usr/sbin"}

        def start(*command):
            with open(folder / f"{command[0]}.log", "wb") as log:
                daemon = daemons.enter_context(subprocess.Popen(command, env=environment, stdout=log, stderr=log))
            daemons.callback(daemon.terminate)

        def idle():
            return subprocess.run(["sinfo", "-h", "-o", "%t"], env=environment, capture_output=True).stdout == b"idle\n"

        subprocess.run(["mungekey", "--create", f"--keyfile={folder}/munge.key"], env=environment, check=True)
        try:
            start("munged", "--foreground", f"--key-file={folder}/munge.key", f"--socket={folder}/munge.socket",
                  f"--pid-file={folder}/munged.pid", f"--seed-file={folder}/munged.seed")
            wait_for((folder / "munge.socket").exists, 30, "munged")
            start("slurmctld", "-D")
            start("slurmd", "-D")
            wait_for(idle, 90, "an idle node", step=0.5)
            yield environment
        except Exception:
            for log in sorted(folder.glob("*.log")):
                print(f"--- {log.name}\n{log.read_text(errors='replace')[-2000:]}")
            raise
