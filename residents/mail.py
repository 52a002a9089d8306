"""E-mail through the server that the administrator named."""

import smtplib
import ssl

from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from residents.models import Site

_TIMEOUT_S = 10


def compose(site: Site, to: str, subject: str, body: str) -> EmailMessage:
    connection = EmailBackend(
        host=site.smtp_host,
        port=site.smtp_port,
        username=site.smtp_user,
        password=site.smtp_password,
        use_tls=site.smtp_security == Site.Security.STARTTLS,
        use_ssl=site.smtp_security == Site.Security.TLS,
        timeout=_TIMEOUT_S,
    )
    return EmailMessage(" ".join(subject.split()), body, site.smtp_sender, [to], connection=connection)


def explain(error: OSError | UnicodeError) -> str:
    if isinstance(error, UnicodeError):
        return "The mail server’s user name and password can hold only ASCII characters."
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return "The mail server refused the user name or password."
    if isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPSenderRefused):
        return "The mail server refused the sender’s or the recipient’s address."
    if isinstance(error, ssl.SSLError | smtplib.SMTPNotSupportedError):
        return "The mail server does not offer the chosen security, or its certificate is not trusted."
    if isinstance(error, smtplib.SMTPResponseException):
        return f"The mail server answered with error {error.smtp_code}."
    return "The mail server cannot be reached. Check its name and port."
