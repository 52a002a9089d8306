"""What lists call their columns, and how they say yes, no and nobody, in each of Fallwatch's six languages.

Case, accents and punctuation do not count in a heading.
"""


def _headings(*languages: str) -> tuple[str, ...]:
    return tuple(heading.strip() for headings in languages for heading in headings.split(","))


# Beside a column for the other part of a name, one of these holds the rest. So "Nom" and "Nombre" fit here.
_NAME = "full name, vollständiger name, nombre, nombre completo, nombre y apellidos, nom, nom complet, nom et prénom, nome, nominativo, nome completo, nome e cognome, cognome e nome, naam, volledige naam"
_PERSON = {
    "first name": _headings("first names, forename, forenames, given name", "vorname, vornamen, rufname", "nombre de pila", "prénom, prénoms", "voornaam, voornamen, roepnaam"),
    "name prefix": _headings("tussenvoegsel, tussenvoegsels, voorvoegsel, namenszusatz"),
    "last name": _headings("surname, family name", "nachname, familienname", "apellido, apellidos, primer apellido, apellido 1", "nom de famille, nom d'usage", "cognome", "achternaam, familienaam"),
    "second surname": _headings("segundo apellido, apellido 2"),
}  # fmt: skip
_ROOM = _headings("room number, room no, room name, bedroom", "zimmer, zimmernummer, zimmer nr, zi, zi nr, raum", "habitación, hab, número de habitación, n° habitación", "chambre, numéro de chambre, n° chambre, n° de chambre", "stanza, numero stanza", "kamer, kamernummer, kamer nr")  # fmt: skip
_WING = _headings("unit, ward", "wohnbereich, wb, station, bereich", "ala, unidad, módulo", "aile, unité, secteur", "reparto, nucleo", "afdeling, vleugel")  # fmt: skip

RESIDENTS = {
    "name": _headings(_NAME, "resident, resident name, resident's name, name of resident, service user", "bewohner, bewohnerin, bewohner/in, bewohnername", "residente", "nom du résident", "ospite", "bewoner, cliënt, naam bewoner"),
    **_PERSON,
    # "Camera" is Italian for a room. A list of cameras cannot use it so.
    "room": (*_ROOM, "camera", "numero camera", "n° camera"),
    "wing": _WING,
    "admitted": _headings("admitted on, admission, admission date, date of admission, date admitted", "einzug, einzugsdatum, aufnahme, aufnahmedatum", "ingreso, fecha de ingreso, fecha ingreso", "entrée, date d'entrée, date d'admission", "ingresso, data di ingresso, data d'ingresso, data ingresso, data di ricovero", "opname, opgenomen, opnamedatum, datum opname"),
    "discharged": _headings("discharged on, discharge, discharge date, date of discharge, date discharged", "auszug, auszugsdatum, entlassung, entlassungsdatum", "baja, fecha de baja, salida, fecha de salida", "sortie, date de sortie", "dimissione, data di dimissione, data dimissione", "ontslag, uitgeschreven, ontslagdatum, vertrekdatum"),
    "anticoagulants": _headings("anticoagulant, on anticoagulants, blood thinners", "gerinnungshemmer, blutverdünner, antikoagulanzien, antikoagulation", "anticoagulante, anticoagulantes", "anticoagulanti", "antistolling, bloedverdunners, anticoagulantia"),
    "notes": _headings("care notes, note", "notizen, hinweise, bemerkungen, bemerkung, anmerkungen", "notas, observaciones", "remarques, commentaires", "annotazioni", "opmerkingen, notities, bijzonderheden"),
    "born": _headings("date of birth, born on, dob, birth date", "geburtsdatum, geb datum, geb, geboren, geboren am", "fecha de nacimiento, fecha nacimiento", "date de naissance, né le", "data di nascita, data nascita", "geboortedatum"),
    "allergies": _headings("allergy, known allergies", "allergien, allergie", "alergias", "allergieën"),
    "doctor": _headings("gp, gp name, doctor name, doctor's name, physician", "hausarzt, arzt", "médico, médico de cabecera", "médecin, médecin traitant", "medico di base, medico curante", "huisarts, arts"),
    "doctor-phone": _headings("doctor's phone, doctor telephone, doctor tel, gp phone, gp telephone, gp tel", "telefon hausarzt, hausarzt telefon", "teléfono del médico", "téléphone du médecin", "telefono medico", "telefoon huisarts"),
    "kin": _headings("next of kin, nok, nok name, next of kin name, emergency contact", "angehörige, angehöriger, kontaktperson", "familiar, familiar de contacto, persona de contacto", "proche, personne à prévenir, personne de confiance", "familiare, familiare di riferimento", "contactpersoon, eerste contactpersoon"),
    "kin-phone": _headings("next of kin phone, next of kin telephone, next of kin tel, nok phone, nok tel", "telefon angehörige", "teléfono del familiar", "téléphone du proche", "telefono familiare", "telefoon contactpersoon"),
}  # fmt: skip
STAFF = {
    "name": _headings(_NAME, "staff, staff name, staff member, employee", "mitarbeiter, mitarbeiterin, mitarbeiter/in", "empleado", "salarié", "dipendente", "medewerker"),
    **_PERSON,
    "user": _headings("user name, login", "benutzer, benutzername", "usuario, nombre de usuario", "identifiant, nom d'utilisateur", "utente, nome utente", "gebruiker, gebruikersnaam"),
    "e-mail": _headings("mail, e-mail address", "e-mail-adresse", "correo, correo electrónico", "courriel, adresse e-mail", "posta elettronica, indirizzo e-mail", "e-mailadres"),
    "wing": (*_WING, *_headings("wings, wohnbereiche, alas, unidades, ailes, unités, reparti, afdelingen")),
    "senior": _headings("is senior, senior staff", "fachkraft, schichtleitung", "responsable", "responsabile", "leidinggevende"),
    "language": _headings("sprache, idioma, langue, lingua, taal"),
}  # fmt: skip
CAMERAS = {
    "room": _ROOM,
    "address": _headings("ip, ip address, host, url, rtsp url, stream", "adresse, ip-adresse", "dirección, dirección ip", "adresse ip", "indirizzo, indirizzo ip", "adres, ip-adres"),
    "name": _headings("camera, camera name", "kamera, kameraname", "nombre, cámara", "nom", "nome, telecamera", "naam"),
    "user": STAFF["user"],
    "password": _headings("passwort, kennwort, contraseña, mot de passe, wachtwoord"),
    "make": _headings("brand, manufacturer", "hersteller, marke", "marca, fabricante", "marque, fabricant", "produttore", "merk, fabrikant"),
    "path": _headings("pfad, ruta, chemin, percorso, pad"),
    "port": _headings("puerto, porta, poort"),
}  # fmt: skip

YES = frozenset(["yes", "y", "true", "1", "1.0", "x", "✓", "ja", "j", "wahr", "sí", "si", "sì", "oui", "vrai", "waar"])
NO = frozenset(
    ["no", "n", "false", "0", "0.0", "none", "nein", "keine", "falsch", "non", "faux", "nee", "geen", "onwaar"]
)
AND = "[,;/+&]| (?:and|und|y|et|e|en) "
ROOM_WORDS = "room|rm|zimmer|zi|raum|habitación|hab|chambre|ch|stanza|kamer"
"""These may stand before a room's number. The Italian "camera" is left out, since “Camera 3” may be in any room."""
TOTALS = "(grand |sub)?totals?|gesamt|insgesamt|summe|totale|totaal"
VACANT = "vacant|vacancy|empty|leer|frei|libre|vac[ií][ao]|vacante|vide|liber[ao]|vuot[ao]|leeg|vrij"
MONTHS = (
    "januar jänner enero ene janvier janv gennaio gen januari",
    "februar febrero février févr fevrier febbraio februari",
    "märz mär mrz marzo mars maart mrt",
    "abril abr avril avr aprile",
    "mai mayo maggio mag mei",
    "juni junio juin giugno giu",
    "juli julio juillet juil luglio lug",
    "agosto ago août aout augustus",
    "septiembre septembre settembre set",
    "oktober okt octubre octobre ottobre ott",
    "noviembre novembre",
    "dezember dez diciembre dic décembre déc decembre dicembre",
)
"""Besides the English ones."""
