"""Workbooks and archives for tests, made in memory."""

import io
import zipfile

import openpyxl

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    """A member's content is text, bytes, or an iterable of bytes."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", compression, compresslevel=1) as archive:
        for name, content in members.items():
            content = content.encode() if isinstance(content, str) else content
            with archive.open(name, "w") as member:
                member.writelines([content] if isinstance(content, bytes) else content)
    return out.getvalue()


def xlsx(sheets, change=lambda book: None):
    """As openpyxl saves it."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def raw_xlsx(rows, strings="", styles="<styleSheet/>"):
    """From the XML of its rows, or of the whole sheet if that is not text."""
    link = f'<Relationship Id="r1" Type="{_OFFICE}/worksheet" Target="/xl/sheet.xml"/>'
    return zipped(
        {
            "xl/workbook.xml": '<workbook><sheets><sheet name="S" r:id="r1"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": f"<Relationships>{link}</Relationships>",
            "xl/sharedStrings.xml": f"<sst>{strings}</sst>",
            "xl/styles.xml": styles,
            "xl/sheet.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
            if isinstance(rows, str)
            else rows,
        }
    )


def ods(sheets, hidden=()):
    """From the XML of each sheet's rows, with `t:` short for `table:`."""
    tables = '<style:style style:name="ta1"><style:table-properties t:display="false"/></style:style>'
    for name, rows in sheets.items():
        tables += f'<t:table t:name="{name}" t:style-name="ta{1 if name in hidden else 2}">{rows}</t:table>'
    for before in ("<", "</", " "):
        tables = tables.replace(f"{before}t:", f"{before}table:")
    return zipped(
        {
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:spreadsheet>{tables}</office:spreadsheet>",
        }
    )
