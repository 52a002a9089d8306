"""Finds IP cameras by ONVIF, and takes them from lists. All that a camera says is untrusted."""
