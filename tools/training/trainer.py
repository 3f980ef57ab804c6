"""The training loop, which saves checkpoints and goes on from them."""

from pathlib import Path

import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, Dataset

from edge_tracker.parameters.weights import ACTIVATION_BITS, Weights, write_weights
from tools.training.batches import Batch, draw_batch
from tools.training.examples import Examples
from tools.training.loss import PARTS, SHARES, losses
from tools.training.model import Network

BATCH = 128
MATRIX_RATE, OTHER_RATE, WEIGHT_DECAY = 0.012, 0.003, 0.025
WARM_UP_STEPS = 50
DECAY_SHARE = 0.85  # The rates fall to zero over this last share of the steps.
AVERAGE_EVERY, SAVE_EVERY = 10, 500  # steps


class _Batches(Dataset[Batch]):
    """A second process draws these while the first one learns."""

    def __init__(self, examples: Examples, seed: int) -> None:
        self._examples, self._seed = examples, seed

    def __getitem__(self, step: int) -> Batch:
        return draw_batch(self._examples, BATCH, self._seed << 32 | step)


def train(examples: Examples, steps: int, seed: int, output: Path, start: Weights | None, compiled: bool) -> None:
    """Write a running average of the weights to `output`, and a checkpoint beside it, every few hundred steps."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    network = Network()
    if start:
        inputs_q8, shares, _, _ = map(torch.from_numpy, draw_batch(examples, 4 * BATCH, seed << 32))
        network.load(start, inputs_q8 / 2**ACTIVATION_BITS, shares)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.97), use_buffers=True)
    matrices = {name: value for name, value in network.named_parameters() if value.ndim == 2 and "answer" not in name}
    others = [value for name, value in network.named_parameters() if name not in matrices]
    muon = torch.optim.Muon(matrices.values(), weight_decay=WEIGHT_DECAY, momentum=0.9)
    adam = torch.optim.Adam(others, fused=True)
    parts = {"network": network, "average": average, "muon": muon, "adam": adam}
    checkpoint, done = output.with_suffix(".checkpoint"), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        print(f"Going on from step {done} in {checkpoint}.")

    def measure(inputs_q8: Tensor, recent_shares: Tensor, spots: Tensor, holds: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            outputs = network(inputs_q8.to(torch.bfloat16) / 2**ACTIVATION_BITS, recent_shares)
        return losses(outputs, spots, holds)

    measured = torch.compile(measure) if compiled else measure
    recent = []
    batches = DataLoader(_Batches(examples, seed), None, sampler=range(done + 1, steps + 1), num_workers=1)
    for step, batch in enumerate(batches, done + 1):
        loss = measured(*batch)
        (loss @ SHARES).backward()
        pace = min(step / WARM_UP_STEPS, 1, (steps + 1 - step) / (steps * DECAY_SHARE))
        for optimiser, rate in (muon, MATRIX_RATE), (adam, OTHER_RATE):
            optimiser.param_groups[0]["lr"] = rate * pace
            optimiser.step()
        network.zero_grad()
        recent.append(loss.detach())
        if step % AVERAGE_EVERY == 0 or step == steps:
            average.update_parameters(network)
        if step % SAVE_EVERY == 0 or step == steps:
            # A stop in the middle of writing must not cost the last checkpoint.
            unfinished = output.with_suffix(".unfinished")
            torch.save({"step": step} | {name: part.state_dict() for name, part in parts.items()}, unfinished)
            unfinished.replace(checkpoint)
            write_weights(unfinished, average.module.quantised())
            unfinished.replace(output)
            means = zip(PARTS, torch.stack(recent).mean(0).tolist(), strict=True)
            print(f"Step {step} of {steps}:", ", ".join(f"{name} {mean:.3f}" for name, mean in means), flush=True)
            recent.clear()
