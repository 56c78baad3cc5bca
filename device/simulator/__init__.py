"""Procedural dermoscopy: lesions whose true border and hair are known."""

from device.simulator.hair import draw_hair
from device.simulator.lesions import DIAGNOSES
from device.simulator.scene import SimulatedLesion, bare_skin, simulate

__all__ = ["DIAGNOSES", "SimulatedLesion", "bare_skin", "draw_hair", "simulate"]
