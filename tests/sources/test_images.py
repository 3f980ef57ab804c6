import logging
import os

import cv2
import numpy as np
import pytest
from PIL import Image

from edge_tracker.config.source import SourceSettings
from edge_tracker.errors import SourceError
from edge_tracker.sources.opening import open_source
from tests.sources.footage import SCENE, scene_index_of, write_images


def open_path(path, **settings):
    return open_source(SourceSettings(str(path), **settings))


@pytest.mark.parametrize(
    "stems",
    [
        "0.0 0.033 0.067 0.1 0.133",
        "0 0.25 0.5 0.75 1",
        "t_0,25s t_0,5s t_0,75s t_1s",
        "-0.5 -0.25 0.0 0.25",
        "1700000000.95 1700000001.0 1700000001.05 1700000001.1",
        "12.30.9 12.30.10 12.31.0",
        "2024.01.1 2024.01.2 2024.01.10 2024.02.1",
        "12.30.0.25 12.30.0.5 12.30.0.75 12.30.1.0",
        "cam1.0.25 cam1.0.5 cam1.0.75",
        "cam-1 cam-2 cam-10",
    ],
)
def test_names_are_ordered_by_value(tmp_path, stems):
    write_images(tmp_path, [f"{stem}.png" for stem in stems.split()])
    assert [scene_index_of(frame) for frame in open_path(tmp_path)] == list(range(len(stems.split())))


@pytest.mark.parametrize("stems", ["1.1 1.2 1.10", "1.8 1.9 1.11 1.12", "v1.05_1.8 v1.05_1.9 v1.05_1.11 v1.05_1.12"])
def test_names_with_two_readings_are_refused(tmp_path, stems):
    with pytest.raises(SourceError, match="can be read two ways"):
        open_path(write_images(tmp_path, [f"{stem}.png" for stem in stems.split()]))


def test_every_page_of_every_stack_is_a_frame(tmp_path):
    for name, start in (("1.tif", 0), (os.fsdecode(b"2\xe9.TIFF"), 5)):
        cv2.imwritemulti(str(tmp_path / "new.tif"), [SCENE.frame(start + page).to_bgr() for page in range(5)])
        (tmp_path / "new.tif").rename(tmp_path / name)
    assert [scene_index_of(frame) for frame in open_path(tmp_path)] == list(range(10))
    assert open_path(tmp_path / "1.tif").frame_count == 5


@pytest.mark.parametrize("kind", ["u1", "<u2", ">u2", "<f4"])
def test_a_stack_that_lists_only_its_first_page_is_read_whole(tmp_path, kind):
    path, images = tmp_path / "big.tif", np.array([np.full((16, 24), level) for level in (0, 51, 255)], kind)
    Image.fromarray(images[0]).save(path, description="ImageJ=1.54f\nimages=3\nslices=3\n")
    path.write_bytes(path.read_bytes() + images[1:].tobytes())
    assert [(frame.width, frame.y[0, 0]) for frame in open_path(path)] == [(24, 16), (24, 60), (24, 235)]
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(SourceError, match="cut short after 2 of its 3 pages"):
        list(open_path(path))


def write_pages(path, **options):
    first, *rest = (Image.fromarray(SCENE.frame(index).to_bgr()[:, :, ::-1]) for index in range(6))
    first.save(path, save_all=True, append_images=rest, **options)
    return path


def test_an_animated_png_is_a_video(tmp_path):
    frames = open_path(write_pages(tmp_path / "a.png", duration=200))
    assert [(scene_index_of(frame), frame.time_ns) for frame in frames] == [(i, i * 2 * 10**8) for i in range(6)]


@pytest.mark.parametrize(("name", "reason"), [("a.tif", "2 channels and 3 frames"), ("a.webp", "animated WebP")])
def test_pages_that_would_be_misread_are_refused(tmp_path, name, reason):
    with pytest.raises(SourceError, match=reason):
        open_path(write_pages(tmp_path / name, description="ImageJ=1.54f\nimages=6\nchannels=2\nframes=3\n"))


@pytest.mark.parametrize(("kind", "black", "step"), [(np.uint16, 7860, 2), (np.int16, -50, 1), (np.float32, 0.5, 0.25)])
def test_deep_images_share_one_scale(tmp_path, caplog, kind, black, step):
    caplog.set_level(logging.INFO)
    for index, brightest in enumerate((20, 100)):
        image = np.full((16, 16), black, kind)
        image[:, 8:], image[3, 3] = black + step * brightest, 30_000
        cv2.imwrite(str(tmp_path / f"{index}.tiff"), image)
    assert [(frame.y[0, 0], frame.y[0, 15]) for frame in open_path(tmp_path)] == [(16, 60), (16, 235)]
    assert f"source.levels = [{black}, {black + 100 * step}]" in caplog.text
    assert open_path(tmp_path, levels=(black, black + 20 * step)).read(0).y[0, 15] == 235


def test_an_image_past_the_limit_is_not_decoded(tmp_path, monkeypatch):
    cv2.imwrite(str(tmp_path / "1.png"), np.zeros((8, 9000), np.uint8))
    monkeypatch.delattr(cv2, "imdecode")
    with pytest.raises(SourceError, match="8192 pixels a side, not 9000x8"):
        open_path(tmp_path)
