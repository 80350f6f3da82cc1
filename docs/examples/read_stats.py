"""Prints a live run's stats. usage: read_stats.py HOST:PORT monitor.key"""

import json
import sys
from pathlib import Path

import zmq

key = json.loads(Path(sys.argv[2]).read_text())
socket = zmq.Context().socket(zmq.REQ)
socket.curve_serverkey = key["server_public"].encode()
socket.curve_publickey = key["public"].encode()
socket.curve_secretkey = key["secret"].encode()
socket.connect(f"tcp://{sys.argv[1]}")
socket.send(b"stats")
print(socket.recv_string())
