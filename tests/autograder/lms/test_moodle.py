import csv
import io
from pathlib import Path

import pytest

from tests.support.downloads import Inbox, as_if_graded
from tests.support.marked_class import results_of, run

WORK = {"Bo Bay_41_assignsubmission_file/p1.ipynb": "x"}
# Headings; then a participant, "submitted", "draft", "extension until", and the 8th and 9th.
LANGUAGES = {
    "en": (
        "Identifier|Full name|Email address|Status|Grade|Maximum grade|Grade can be changed|"
        "Last modified (submission)|Last modified (grade)",
        "Participant 41|Submitted for grading|Draft (not submitted)|Extension granted until:|"
        "Thursday, 8 October 2026, 9:00 AM|Friday, 9 October 2026, 11:59 PM",
    ),
    "de": (
        "ID|Vollständiger Name|E-Mail-Adresse|Status|Bewertung|Bestwertung|"
        "Bewertung kann geändert werden|Zuletzt geändert (Abgabe)|Zuletzt geändert (Bewertung)",
        "Teilnehmer/in41|Zur Bewertung abgegeben|Entwurf (nicht abgegeben)|"
        "Verlängertes Abgabeende bis:|Donnerstag, 8. Oktober 2026, 09:00|"
        "Freitag, 9. Oktober 2026, 23:59",
    ),
    "fr": (
        "Identifiant|Nom complet|Adresse de courriel|Statut|Note|Note maximale|"
        "La note peut être modifiée|Dernière modification (travail remis)|"
        "Dernière modification (note)",
        "Participant41|Remis pour évaluation|Brouillon (non remis)|"
        "Prolongation accordée jusqu'au&nbsp;:|jeudi 8 octobre 2026, 09:00|"
        "vendredi 9 octobre 2026, 23:59",
    ),
    "es": (
        "Identificador|Nombre completo|Dirección de correo|Estado|Calificación|"
        "Calificación máxima|La calificación puede ser cambiada|Última modificación (entrega)|"
        "Última modificación (calificación)",
        "Participante41|Enviado para calificar|Borrador (no enviado)|Plazo ampliado hasta:|"
        "jueves, 8 de octubre de 2026, 09:00|viernes, 9 de octubre de 2026, 11:59 p. m.",
    ),
    "pt": (
        "Número de identificação|Nome completo|Endereço de email|Estado|Nota|Nota máxima|"
        "Nota pode ser alterada|Última atualização (submissão)|Última atualização (avaliação)",
        "Participante41|Enviado para avaliação|Rascunho (não enviado)|Prorrogação concedida até:|"
        "quinta, 8 Out 2026, 09:00|sexta-feira, 9 out. 2026, 23:59",
    ),
    "none of whose words we know": (
        "A|B|C|D|E|F|G|H|I",
        "Uczestnik41|Przesłane|Szkic (nie przesłano)|Przedłużono do:|"
        "czwartek, 8 października 2026, 09:00|piątek, 9 października 2026, 23:59",
    ),
}


def worksheet(language, status, time):
    headings, words = (text.split("|") for text in LANGUAGES[language])
    text = io.StringIO()
    row = [words[0], "Bo Bay", "bo@x.edu", status, "", "100,00", "Ja", time, "-"]
    csv.writer(text).writerows([headings, row])
    return text.getvalue()


@pytest.fixture
def inbox(graded):
    run("due", "ps1", "2026-10-05 23:59", "--timezone", "Europe/Lisbon", "--penalty", 10)
    return Inbox(graded.course.root)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_worksheet_gives_times_extensions_drafts_and_the_maximum(graded, inbox, language):
    _, submitted, draft, until, eighth, ninth = LANGUAGES[language][1].split("|")

    def standing(status):
        inbox.collect(WORK, worksheet(language, status, eighth))
        as_if_graded(graded)
        return results_of(graded)["bo"].status, results_of(graded)["bo"].score

    assert standing(draft) == ("provisional", 5.6)
    assert standing(f"{submitted} - {until} {ninth}") == ("graded", 8)
    assert standing(f"{submitted} - 2 days 9 hours late") == ("graded", 5.6)
    filled = run("export", "ps1", "--fill", "roster.csv", "--scale").stdout
    assert list(csv.reader(filled.splitlines()))[1][4] == "56"


def test_a_download_without_its_worksheet_forgets_nothing(graded, inbox):
    _, _, draft, until, eighth, ninth = LANGUAGES["en"][1].split("|")
    inbox.collect(WORK, worksheet("en", f"{draft} - {until} {ninth}", eighth))
    as_if_graded(graded)
    inbox.collect(WORK)
    assert (results_of(graded)["bo"].status, results_of(graded)["bo"].score) == ("provisional", 8)


@pytest.mark.parametrize("time", ["08/10/2026 09:05", "########", "-", "46303,375", "2026-10-05"])
def test_a_time_that_cannot_be_read_is_a_doubt_until_it_is_given(graded, inbox, time):
    inbox.collect(WORK, worksheet("en", "Submitted for grading", time))
    as_if_graded(graded)
    assert [note.kind for note in results_of(graded)["bo"].weighing("doubt")] == ["time_unknown"]
    assert ",unknown," in run("export", "ps1").stdout.splitlines()[-1]
    run("handed-in", "ps1", "bo", "2026-10-06 09:00")
    assert (results_of(graded)["bo"].status, results_of(graded)["bo"].score) == ("graded", 7.2)


def test_an_extension_that_cannot_be_read_is_a_doubt(graded, inbox):
    status = "Submitted for grading - Extension granted until: 09/10/2026 23:59"
    inbox.collect(WORK, worksheet("en", status, "2026-10-08 09:00"))
    as_if_graded(graded)
    assert results_of(graded)["bo"].status == "provisional"
    run("extend", "ps1", "bo", "--days", 1)
    assert (results_of(graded)["bo"].status, results_of(graded)["bo"].score) == ("graded", 6.4)


@pytest.mark.parametrize("damage", ["", '{"version": 2, "lms": "Moodle", "stamp": "soon"}'])
def test_a_damaged_receipt_costs_only_its_student(graded, inbox, damage):
    sheet = worksheet("en", "Submitted for grading", "2026-10-05 09:00")
    inbox.collect(WORK, sheet)
    as_if_graded(graded)
    run("handed-in", "ps1", "ana", "2026-10-05 09:00")
    Path("records/ps1/receipts/bo.json").write_text(damage)
    assert [s.status for s in results_of(graded).values()] == ["graded", "provisional"]
    run("feedback", "ps1")
    assert inbox.collect(WORK, sheet).outcomes == {"bo": "unchanged"}
    as_if_graded(graded)
    assert (results_of(graded)["bo"].status, results_of(graded)["bo"].flags) == ("graded", [])
