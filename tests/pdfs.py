"""Reading a PDF back, with Poppler."""

import subprocess
import unicodedata


def poppler(*command, pdf):
    return subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode()


def text_of(pdf):
    text = poppler("pdftotext", "-", "-", pdf=pdf)
    return " ".join(unicodedata.normalize("NFKC", text).split())


def pictures_in(pdf):
    return len(poppler("pdfimages", "-list", "-", pdf=pdf).splitlines()) - 2
