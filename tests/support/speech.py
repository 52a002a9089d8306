import subprocess

from tests.support.needs import program


def synthesise(path, words):
    subprocess.run([program("espeak-ng"), "-v", "en-us", "-s", "140", "-w", path, words], check=True)
    return path
