"""A TCP proxy on loopback that can act out a failover."""

import socket
from contextlib import suppress
from threading import Thread


class Proxy:
    def __init__(self, target_port):
        self._target = ("127.0.0.1", target_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._pairs, self._hanging = [], set()
        Thread(target=self._accept, daemon=True).start()

    def fail_over(self):
        """The open connections get no answer and no end. New ones work."""
        for client, server in list(self._pairs):
            self._hanging.add(client)
            _shut(server)  # as the old server is gone, so are its locks

    def close(self):
        for one in [self._listener, *(one for pair in self._pairs for one in pair)]:
            _shut(one)
            one.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, server = self._listener.accept()[0], socket.create_connection(self._target)
                self._pairs.append((client, server))
                for pair in ((client, server), (server, client)):
                    Thread(target=self._forward, args=pair, daemon=True).start()

    def _forward(self, source, target):
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                target.sendall(data)
        if target not in self._hanging:
            _shut(target)


def _shut(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
