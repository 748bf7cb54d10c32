import pytest

from salticid.extract.extract import from_pdf


def pdf(text, trailer=""):
    """A file of one page. Readers rebuild the table of offsets that it lacks."""
    stream = f"BT /F 12 Tf 20 100 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        "<</Title(Jumping  spiders)/Author(Ann Lee)/CreationDate(D:20260304100000+01'00')>>",
        f"<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>",
    ]
    body = "".join(f"{number} 0 obj\n{source}\nendobj\n" for number, source in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 6 0 R{trailer}>>\n%%EOF".encode()


def test_text_and_metadata():
    document = from_pdf(pdf("The area of the web is 3*4*5"))
    assert (document.text, document.markdown) == ("The area of the web is 3*4*5", r"The area of the web is 3\*4\*5")
    assert (document.title, document.author, document.language) == ("Jumping spiders", "Ann Lee", "en")
    assert document.date == "2026-03-04T09:00:00Z"


@pytest.mark.parametrize("data", [b"", b"<html>", pdf("cut short")[:60]])
def test_a_damaged_file_is_refused(data):
    with pytest.raises(ValueError, match="damaged"):
        from_pdf(data)


def test_an_encrypted_file_is_refused():
    with pytest.raises(ValueError, match="encrypted"):
        from_pdf(pdf("secret", "/Encrypt 7 0 R/ID[(a)(a)]"))
