"""The training loop, which saves checkpoints and goes on from them."""

from pathlib import Path

import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from edge_tracker.parameters.weights import Weights, write_weights
from tools.training.tasks import ROUND, Task

MATRIX_RATE, OTHER_RATE, WEIGHT_DECAY = 0.012, 0.003, 0.025
WARM_UP_STEPS = 50
DECAY_SHARE = 0.85  # The rates fall to zero over this last share of the steps.
AVERAGE_EVERY = 10  # steps


def train(task: Task, steps: int, output: Path, start: Weights | None, kept: Weights, compiled: bool) -> None:
    """After each round, write a checkpoint, and `kept` with the running average of the task's layers in it."""
    network = task.network
    if start:
        network.load(start)
        with torch.no_grad():
            task.losses(*task.sample())
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.97), use_buffers=True)
    matrices = {f"{name}.weight": layer.weight for name, layer in list(network.layers.items())[:-1]}
    others = [value for name, value in network.named_parameters() if name not in matrices]
    muon = torch.optim.Muon(matrices.values(), weight_decay=WEIGHT_DECAY, momentum=0.9)
    adam = torch.optim.Adam(others, fused=True)
    parts = {"network": network, "average": average, "muon": muon, "adam": adam}
    checkpoint, done = output.with_suffix(f".{type(network).__name__.lower()}.checkpoint"), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        print(f"Going on from step {done} in {checkpoint}.")

    def measure(*batch: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            return task.losses(*batch)

    measured, shares = torch.compile(measure) if compiled else measure, torch.tensor(list(task.SHARES.values()))
    recent = []
    for step, batch in enumerate(task.batches(range(done + 1, steps + 1)), done + 1):
        loss = measured(*batch)
        (loss @ shares).backward()
        pace = min(step / WARM_UP_STEPS, 1, (steps + 1 - step) / (steps * DECAY_SHARE))
        for optimiser, rate in (muon, MATRIX_RATE), (adam, OTHER_RATE):
            optimiser.param_groups[0]["lr"] = rate * pace
            optimiser.step()
        network.zero_grad()
        recent.append(loss.detach())
        if step % AVERAGE_EVERY == 0 or step == steps:
            average.update_parameters(network)
        if step % ROUND == 0 or step == steps:
            # A stop in the middle of writing must not cost the last checkpoint.
            unfinished = output.with_suffix(".unfinished")
            torch.save({"step": step} | {name: part.state_dict() for name, part in parts.items()}, unfinished)
            unfinished.replace(checkpoint)
            write_weights(unfinished, {**kept, **average.module.quantised()})
            unfinished.replace(output)
            means = zip(task.SHARES, torch.stack(recent).mean(0).tolist(), strict=True)
            print(f"Step {step} of {steps}:", ", ".join(f"{name} {mean:.3f}" for name, mean in means), flush=True)
            recent.clear()
