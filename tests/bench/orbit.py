"""A recorded orbit, and how much pictures of it flicker."""

import numpy as np
from scipy.ndimage import map_coordinates, maximum_filter

from training.darkroom import with_fields

STEPS_DEG = (0.5, 0.1)  # a frame: at 60 a second, a drag and a slow turntable

MEASURED = range(12, 16)  # the frames before these fill the history


def turned(view, angle_deg):
    camera, angle = view["camera"], np.radians(angle_deg)
    x, y, z = np.subtract(camera["position"], camera["target"])
    offset = (x * np.cos(angle) + z * np.sin(angle), y, z * np.cos(angle) - x * np.sin(angle))
    return with_fields(view, "camera", position=np.add(camera["target"], offset).tolist())


def eye_and_axes(view, height):
    """Right and down are a pixel long."""
    camera = view["camera"]
    forward = np.subtract(camera["target"], camera["position"])
    forward /= np.linalg.norm(forward)
    right = np.cross(forward, (0, 1, 0))
    right *= 2 * np.tan(np.radians(camera["fov"]) / 2) / height / np.linalg.norm(right)
    return np.array(camera["position"]), np.array([right, np.cross(forward, right), forward])


def earlier_pixels(views, nearness):
    """The row and column at which the first view saw each pixel's point of the second.

    A pixel on an edge has a mean of two depths, where nothing is. The edge moves with the nearer.
    """
    nearness = maximum_filter(nearness, 3)
    height, width = nearness.shape
    (before, old_axes), (eye, axes) = (eye_and_axes(view, height) for view in views)
    center = np.array([width - 1, height - 1]) / 2
    rows, columns = np.mgrid[:height, :width]
    rays = np.stack([columns - center[0], rows - center[1], np.ones_like(nearness)], axis=2)
    seen = (rays @ axes + nearness[..., None] * (eye - before)) @ np.linalg.inv(old_axes)
    return (seen[..., :2] / seen[..., 2:] + center).transpose(2, 0, 1)[::-1]


def resampled(pictures, places):
    channels = pictures.transpose(0, 3, 1, 2).reshape(-1, *places.shape[1:])
    moved = np.stack([map_coordinates(channel, places, mode="nearest") for channel in channels])
    return moved.reshape(len(pictures), -1, *places.shape[1:]).transpose(0, 2, 3, 1)


def root_mean_square(pairs):
    """Each pair is against two references, whose own noise drops out of their product."""
    return np.sqrt(np.mean([np.mean(first * second) for first, second in pairs]))


def flicker(views, pictures, references):
    """The error's change between frames at points of the scene, and at pixels; then the error."""
    errors = [picture - pair for picture, (pair, _) in zip(pictures, references, strict=True)]
    followed = []
    for index in range(1, len(errors)):
        places = earlier_pixels(views[index - 1 : index + 1], references[index][1])
        followed.append(errors[index] - resampled(errors[index - 1], places))
    return map(root_mean_square, (followed, np.diff(errors, axis=0), errors))
