"""A relay on loopback in front of a real service. It can fall silent, as a frozen server does."""

import socket
import threading
import time
from contextlib import suppress


class Relay:
    def __init__(self, connect):
        """`connect` opens a socket to the service."""
        self._connect = connect
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.clients, self.servers = [], []
        self.latency = 0
        self._is_silent, self._dead = False, set()
        threading.Thread(target=self._accept, daemon=True).start()

    def fall_silent(self):
        """It still accepts connections, and closes none."""
        self._is_silent = True
        self._dead.update(self.clients)

    def come_back(self):
        """For new connections only."""
        self._is_silent = False

    def close(self):
        for each in [self._listener, *self.clients, *self.servers]:
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _address = self._listener.accept()
                self.clients.append(client)
                if not self._is_silent:
                    self.servers.append(server := self._connect())
                    for ends in (client, server), (server, client):
                        threading.Thread(target=self._pass_on, args=[*ends, client], daemon=True).start()

    def _pass_on(self, source, target, client):
        with suppress(OSError):
            while (data := source.recv(65536)) and client not in self._dead:
                time.sleep(self.latency)
                target.sendall(data)
            if client not in self._dead:
                target.shutdown(socket.SHUT_WR)
