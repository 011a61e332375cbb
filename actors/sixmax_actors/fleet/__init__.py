"""The supervisor: it starts Ray and the actors, replaces what fails, and alone writes files.

To read it, follow `run` (the process, from start to restart) to `supervisor` (the fleet), `bot` (one bot's
actors, with `policies`, `learning` and `shadow`) and `supervised` (one actor). Beside that line:

- before play: `config`, `plan`, `accounts` and `warm_up`
- the owner's orders: `control`, `signals` and `releases`
- what play leaves behind: `journal` and `telemetry/`
- Ray's processes: `cluster/`, the `workspace` that they run in, and the `reaper` that outlives their owner
"""
