from django.utils.translation import gettext as _

from core.phrases import phrase


@phrase("broker.failure")
def failure(cause: str) -> str:
    return {
        "unreachable": _("The broker cannot be reached. Check its name and port."),
        "silent": _("The broker does not answer. Check its port, and whether it uses TLS."),
        "untrusted": _("The broker does not use TLS on this port, or its certificate is not trusted."),
        "login": _("The broker refused the user name or password."),
        "refused": _("The broker refused the connection. It must speak MQTT 5."),
        "forbidden": _("The broker does not let this user use Fallwatch’s topics."),
        "lost": _("The connection to the broker was lost."),
    }[cause]
