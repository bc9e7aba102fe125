"""S/MIME that wraps the message. The signature is not checked."""

from asn1crypto import cms  # type: ignore[import-untyped]

from spamnb.mail.documents import Contents


def read(data: bytes) -> Contents:
    outer = cms.ContentInfo.load(data)
    if outer["content_type"].native != "signed_data":
        return Contents(marks=("encrypted",))
    return Contents(entity=bytes(outer["content"]["encap_content_info"]["content"]))
