import io

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from zadan import ZadanError
from zadan.formats.pictures import LONGEST_SIDE, MAX_FILE_SIZE, picture_from_bytes


def saved(image, format, **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def opened(picture):
    return Image.open(io.BytesIO(picture.data))


def test_a_photo_is_turned_upright_shrunk_and_rid_of_its_metadata():
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "12 Secret Street"})
    photo = saved(Image.new("RGB", (4000, 2000)), "JPEG", exif=exif, comment="Secret")
    picture = picture_from_bytes("C:\\Secret\\cat.jpg", photo)
    assert (picture.name, picture.media_type) == ("cat.jpg", "image/jpeg")
    assert opened(picture).size == (LONGEST_SIDE // 2, LONGEST_SIDE)
    assert b"Secret" in photo and b"Secret" not in picture.data


def test_a_drawing_stays_lossless_on_white_whatever_its_name():
    info = PngInfo()
    info.add_text("Author", "Secret")
    picture = picture_from_bytes("a.jpg", saved(Image.new("RGBA", (4, 4)), "PNG", pnginfo=info))
    assert picture.media_type == "image/png" and b"Secret" not in picture.data
    assert opened(picture).getpixel((0, 0)) == (255, 255, 255)


def test_sixteen_bit_grey_keeps_its_shade():
    picture = picture_from_bytes("scan.png", saved(Image.new("I;16", (4, 4), 0x8000), "PNG"))
    assert opened(picture).getpixel((0, 0)) == (128, 128, 128)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"<svg/>", "not a picture"),
        (lambda: saved(Image.effect_noise((64, 64), 50), "PNG")[:500], "damaged"),
        (lambda: saved(Image.new("1", (8000, 8000)), "PNG"), "million pixels"),
        (lambda: bytes(MAX_FILE_SIZE + 1), "over the limit"),
    ],
)
def test_anything_else_is_refused(make, message):
    with pytest.raises(ZadanError, match=message):
        picture_from_bytes("x.png", make())
