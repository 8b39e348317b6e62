"""python -m bench.drills.flood PORT CONNECTIONS < REQUEST: sends it again the moment that it is answered.

It stands for another machine, so it runs at the lowest priority. On SIGTERM it prints how many answers came.
"""

import os
import selectors
import signal
import socket
import sys

request, answers = sys.stdin.buffer.read(), 0
os.nice(19)
signal.signal(signal.SIGTERM, lambda *_: sys.exit(print(answers)))
selector = selectors.DefaultSelector()
for _ in range(int(sys.argv[2])):
    wire = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
    wire.sendall(request.replace(b"@serial@", os.urandom(4).hex().encode()))
    selector.register(wire, selectors.EVENT_READ)
print("flooding", flush=True)
while True:
    for key, _ in selector.select():
        if not (data := key.fileobj.recv(1 << 20)):
            sys.exit("The server hung up.")
        if data.startswith(b"HTTP/1.1"):
            answers += 1
            key.fileobj.sendall(request.replace(b"@serial@", os.urandom(4).hex().encode()))
