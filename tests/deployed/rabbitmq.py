"""A RabbitMQ node of a test's own, on loopback ports."""

import os
import shutil
import socket
from pathlib import Path

from tests.deployed.host import eventually, free_port

# Debian's command on the PATH would switch to the machine's own account and folders.
DEBIAN_SERVER = Path("/usr/lib/rabbitmq/bin/rabbitmq-server")


def start_rabbitmq(host, consumer_timeout):
    """Returns the broker's address. The node stops with the host."""
    folder, port, mapper_port = host.folder / "rabbitmq", free_port(), free_port()
    folder.mkdir()
    (folder / "rabbitmq.conf").write_text(
        f"listeners.tcp.1 = 127.0.0.1:{port}\nconsumer_timeout = {consumer_timeout * 1000}\n"
    )
    # The timeout is checked at each tick, which is once a minute by default.
    (folder / "advanced.config").write_text("[{rabbit, [{channel_tick_interval, 250}]}].")
    variables = {
        "HOME": folder,
        "ERL_EPMD_PORT": mapper_port,
        "ERL_EPMD_ADDRESS": "127.0.0.1",
        "RABBITMQ_NODENAME": f"test{port}@localhost",
        "RABBITMQ_DIST_PORT": free_port(),
        "RABBITMQ_CONF_ENV_FILE": os.devnull,
        "RABBITMQ_CONFIG_FILE": folder / "rabbitmq.conf",
        "RABBITMQ_ADVANCED_CONFIG_FILE": folder / "advanced.config",
        "RABBITMQ_ENABLED_PLUGINS_FILE": folder / "plugins",
        "RABBITMQ_MNESIA_BASE": folder / "data",
        "RABBITMQ_LOG_BASE": folder,
        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "+S 1 +sbwt none -kernel inet_dist_use_interface {127,0,0,1}",
    }
    # Erlang would otherwise start its port mapper as a daemon, which outlives the test.
    host.start("epmd", "-address", "127.0.0.1", "-port", mapper_port)
    eventually(lambda: _listens(mapper_port))
    server = DEBIAN_SERVER if DEBIAN_SERVER.exists() else shutil.which("rabbitmq-server")
    host.start("env", *(f"{name}={value}" for name, value in variables.items()), server)
    eventually(lambda: _listens(port), 120)
    return f"amqp://guest:guest@127.0.0.1:{port}//"


def _listens(port):
    with socket.create_connection(("127.0.0.1", port)):
        return True
