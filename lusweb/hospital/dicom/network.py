"""What both ends of our DICOM connections share."""

import logging
import warnings

from django.conf import settings
from pynetdicom import AE, _config

from lusweb.hospital.dicom.identity import IMPLEMENTATION, IMPLEMENTATION_NAME

CONNECT_S, SILENCE_S = 10, 60
LARGEST_PDU = 2**20
VERIFICATION, WORKLIST = "1.2.840.10008.1.1", "1.2.840.10008.5.1.4.31"  # SOP classes


def application_entity(title: str = "") -> AE:
    # Both libraries log what they are sent, names among it.
    logging.getLogger("pynetdicom").setLevel(logging.CRITICAL + 1)
    logging.getLogger("pydicom").disabled = True
    warnings.filterwarnings("ignore", module=r"pydicom\b")
    _config.LOG_HANDLER_LEVEL = "none"
    _config.STORE_SEND_CHUNKED_DATASET = True
    entity = AE(title or settings.DICOM_AE_TITLE)
    entity.implementation_class_uid = IMPLEMENTATION
    entity.implementation_version_name = IMPLEMENTATION_NAME
    entity.connection_timeout = entity.acse_timeout = CONNECT_S
    entity.dimse_timeout = entity.network_timeout = SILENCE_S
    entity.maximum_pdu_size = LARGEST_PDU
    return entity
