"""Writes a scene as a clip with its ground truth, in a layout that `run`, `validate` and the benchmark read."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import av
import cv2
from tqdm import tqdm

from edge_tracker.errors import StorageError
from edge_tracker.frame import Frame
from edge_tracker.simulator.loading import load_scene, scene_path
from edge_tracker.simulator.scene import Scene
from edge_tracker.video_writer import VideoWriter

VIDEO, IMAGES, TRUTH, DETAILS, SCENE = "video.mp4", "img", "groundtruth.txt", "truth.csv", "scene.toml"


def write_clip(name_or_path: str, folder: Path, as_images: bool = False) -> int:
    """Gives the number of frames. Nothing is replaced, and a failure leaves no part of a clip behind."""
    scene, original = load_scene(name_or_path), scene_path(name_or_path)
    try:
        has_scene = (folder / SCENE).exists() and (folder / SCENE).samefile(original)
        for name in (VIDEO, IMAGES, TRUTH, DETAILS, *[SCENE] * (not has_scene)):
            if (folder / name).exists() or (folder / name).is_symlink():
                raise StorageError(f"{folder / name} exists already: name another folder, or delete the old clip")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as temporary:
            draft = Path(temporary).absolute()
            frames = tqdm(
                _noting_truth(scene, draft), total=scene.frames_kept, unit=" frames", leave=False, disable=None
            )
            if as_images:
                _write_images(frames, draft / IMAGES)
            else:
                _write_video(frames, draft / VIDEO, scene)
            if not has_scene:
                shutil.copyfile(original, draft / SCENE)
            for part in list(draft.iterdir()):
                part.rename(folder / part.name)
    except (OSError, av.FFmpegError) as error:
        raise StorageError(f"cannot write a clip to {folder}: {error.strerror or error}") from None
    return scene.frames_kept


def _noting_truth(scene: Scene, folder: Path) -> Iterator[Frame]:
    with (folder / TRUTH).open("w") as boxes, (folder / DETAILS).open("w") as details:
        details.write("frame,time,thing,x,y,w,h,visibility\n")
        for frame in scene.frames():
            for thing in range(len(scene.things)):
                box, visibility = scene.truth(frame.index, thing)
                numbers = ",".join(f"{side:.4f}" for side in box)
                details.write(f"{frame.index},{frame.time_ns / 1e9:.6f},{thing},{numbers},{visibility:.4f}\n")
                if thing == 0:
                    boxes.write(f"{numbers}\n" if visibility else "NaN,NaN,NaN,NaN\n")
            yield frame


def _write_images(frames: Iterable[Frame], folder: Path) -> None:
    folder.mkdir()
    for frame in frames:
        (folder / f"{frame.index:06d}.png").write_bytes(cv2.imencode(".png", frame.to_bgr())[1].tobytes())


def _write_video(frames: Iterable[Frame], path: Path, scene: Scene) -> None:
    with closing(VideoWriter(path, scene.width, scene.height, scene.frame_rate)) as writer:
        for frame in frames:
            writer.write(frame.to_bgr())
