"""Rendered audio and pictures, kept on disk. All of it can be made again from the project."""
