"""An S3 server on loopback, with one bucket."""

import boto3
from moto.server import ThreadedMotoServer

from tests.support.needs import free_port

BUCKET = "fallwatch-tests"


class S3Server:
    def __init__(self):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
        self._server.start()
        self.environment = {
            "FALLWATCH_S3_BUCKET": BUCKET,
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "sample",
            "AWS_SECRET_ACCESS_KEY": "sample",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        session = boto3.Session("sample", "sample", region_name="us-east-1")
        self.bucket = session.resource("s3", endpoint_url=self.url).create_bucket(Bucket=BUCKET)

    def close(self):
        self._server.stop()
