from datetime import date

import pytest

from sheets import columns, residents, vocabulary

LISTS = [
    "Nachname;Vorname;Zimmer;Wohnbereich;Einzug;Gerinnungshemmer\nMuster;Eva;1;Linde;15. März 2025;ja\nSumme: 1",
    "Nombre;Apellidos;Habitación;Unidad;Fecha de ingreso;Anticoagulantes\nEva;Muster;1;Linde;15 de marzo de 2025;sí",
    "NOM;PRENOM;N° de chambre;Unité;Date d’entrée;Anticoagulant\nMuster;Eva;1;Linde;15 mars 2025;oui\nLibre;;2",
    "Cognome;Nome;Camera;Reparto;Data di ingresso;Anticoagulanti\nMuster;Eva;1;Linde;15/03/2025;sì",
    "Voornaam;Achternaam;Kamer;Afdeling;Opnamedatum;Bloedverdunners\nEva;Muster;1;Linde;15 mrt 2025;ja",
]


@pytest.mark.parametrize("text", LISTS)
def test_a_list_reads_alike_in_every_language(text):
    found = residents.parse(text.encode(), None, date(2027, 1, 1))
    assert (found.problems, found.unknown_headings) == ([], [])
    assert found.entries == [residents.Entry("Row 2", "Eva Muster", "1", "Linde", date(2025, 3, 15), None, True)]


def test_no_part_of_a_surname_is_dropped():
    text = "Voornaam,Tussenvoegsel,Achternaam,Segundo apellido\nEva,van der,Muster,Ejemplo"
    assert residents.parse(text.encode(), None, date(2027, 1, 1)).entries[0].name == "Eva van der Muster Ejemplo"


@pytest.mark.parametrize("known", [vocabulary.RESIDENTS, vocabulary.STAFF, vocabulary.CAMERAS])
def test_no_heading_has_two_meanings(known):
    meanings = {(columns.key(heading), name) for name, others in known.items() for heading in (name, *others)}
    assert len(dict(meanings)) == len(meanings)
