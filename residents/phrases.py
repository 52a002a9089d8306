"""What the device in a room says and shows, in each language. The translations are model-written."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Phrases:
    language: str
    question: str
    called: str
    coming: str
    help: str
    fine: str
    pause: str
    resume: str


PHRASES = {
    "en": Phrases(
        "English", "Are you all right?", "I have called someone.", "Help is on the way.",
        "Help", "I’m fine", "Pause the camera for 15 minutes", "Turn the camera back on",
    ),
    "de": Phrases(
        "Deutsch", "Geht es Ihnen gut?", "Ich habe jemanden gerufen.", "Hilfe ist unterwegs.",
        "Hilfe", "Mir geht es gut", "Kamera 15 Minuten anhalten", "Kamera wieder einschalten",
    ),
    "es": Phrases(
        "Español", "¿Se encuentra bien?", "He avisado a alguien.", "La ayuda está en camino.",
        "Ayuda", "Estoy bien", "Pausar la cámara 15 minutos", "Volver a encender la cámara",
    ),
    "fr": Phrases(
        "Français", "Est-ce que tout va bien ?", "J’ai appelé quelqu’un.", "De l’aide arrive.",
        "À l’aide", "Je vais bien", "Suspendre la caméra 15 minutes", "Rallumer la caméra",
    ),
    "it": Phrases(
        "Italiano", "Sta bene?", "Ho chiamato qualcuno.", "I soccorsi stanno arrivando.",
        "Aiuto", "Sto bene", "Sospendi la telecamera per 15 minuti", "Riaccendi la telecamera",
    ),
    "nl": Phrases(
        "Nederlands", "Gaat het met u?", "Ik heb iemand gewaarschuwd.", "Er is hulp onderweg.",
        "Help", "Het gaat goed", "Camera 15 minuten pauzeren", "Camera weer aanzetten",
    ),
}  # fmt: skip
LANGUAGES = [(code, phrases.language) for code, phrases in PHRASES.items()]
