#pragma once

#include <archive.h>
#include <archive_entry.h>
#include <zstd.h>

#include <bit>
#include <cstdint>
#include <map>
#include <string>

#include "io/workbook/workbook.h"

/// Writers of the binary files that the tests read. The three sample workbooks hold the same table as kSampleCsv.
namespace hearsay {

constexpr const char* kSampleCsv =
    "id,text,label,time\n"
    "5000000001,\"a & b\n  中文\",true,2020-04-25 14:30\n"
    "007,one two,false,2020-04-26\n"
    "3,ab,2.5,\n";

using Parts = std::map<std::string, std::string>;

inline std::string zipped(const Parts& parts) {
  std::string bytes;
  archive* writer = archive_write_new();
  archive_write_set_format_zip(writer);
  archive_write_set_bytes_in_last_block(writer, 1);
  const auto append = [](archive*, void* out, const void* block, size_t size) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(block), size);
    return static_cast<la_ssize_t>(size);
  };
  archive_write_open(writer, &bytes, nullptr, append, nullptr);
  for (const auto& [name, contents] : parts) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(contents));
    archive_write_header(writer, entry);
    archive_write_data(writer, contents.data(), contents.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes;
}

/// As `zstd --long=31` writes from a pipe: the frame asks for a window of 2 GiB.
inline std::string zstd_with_long_window(const std::string& text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  ZSTD_CCtx* context = ZSTD_createCCtx();
  ZSTD_inBuffer in{text.data(), text.size(), 0};
  ZSTD_outBuffer out{packed.data(), packed.size(), 0};
  ZSTD_compressStream2(context, &out, &in, ZSTD_e_continue);
  ZSTD_compressStream2(context, &out, &in, ZSTD_e_end);
  ZSTD_freeCCtx(context);
  packed[5] = static_cast<char>((31 - 10) << 3);
  return packed.substr(0, out.pos);
}

/// A sheet of notes, and then the table. It has shared, rich and inline texts, and a formula.
inline Parts sample_xlsx() {
  return {{"xl/workbook.xml", R"(<workbook xmlns:r="r"><sheets><sheet name="Notes" r:id="n"/>
              <sheet name="Q&amp;A" r:id="d"/></sheets></workbook>)"},
          {"xl/_rels/workbook.xml.rels", R"(<Relationships><Relationship Id="n" Target="notes.xml"/>
              <Relationship Id="d" Target="/xl/data.xml"/><Relationship Type="x/styles" Target="styles.xml"/>
              <Relationship Type="x/sharedStrings" Target="sharedStrings.xml"/></Relationships>)"},
          {"xl/styles.xml", R"(<styleSheet><numFmts><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd hh:mm"/>
              <numFmt numFmtId="165" formatCode="[Red]0.0&quot; days&quot;"/></numFmts>
              <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/>
              <xf numFmtId="14"/><xf numFmtId="165"/></cellXfs></styleSheet>)"},
          {"xl/sharedStrings.xml", R"(<sst><si><t>id</t></si><si><t>text</t></si><si><t>label</t></si>
              <si><t>time</t></si><si><t>a &amp; b_x000A_  中文</t><rPh><t>guide</t></rPh></si>
              <si><r><t>one </t></r> <r><rPr><b/></rPr><t>two</t></r></si></sst>)"},
          {"xl/notes.xml", R"(<worksheet><row><c t="inlineStr"><is><t>Read me</t></is></c></row></worksheet>)"},
          {"xl/data.xml", R"(<worksheet><sheetData><row r="2"><c r="B2" t="s"><v>0</v></c><c t="s"><v>1</v></c>
              <c t="s"><v>2</v></c><c t="s"><v>3</v></c></row>
              <row><c r="B3"><v>5000000001</v></c><c t="s"><v>4</v></c><c t="b"><v>1</v></c>
              <c s="1"><v>43946.604166666664</v></c></row>
              <row r="5"><c r="B5" t="inlineStr"><is><t>007</t></is></c><c t="s"><v>5</v></c><c t="b"><v>0</v></c>
              <c s="2"><v>43947</v></c></row>
              <row><c r="B6"><v>3</v></c><c t="str"><f>"a"&amp;"b"</f><v>ab</v></c><c s="3"><v>2.5</v></c></row>
              </sheetData></worksheet>)"}};
}

inline Parts sample_ods() {
  return {{"content.xml", R"(<document><table name="Data"><table-row><table-cell><p>id</p></table-cell>
      <table-cell><p>text</p></table-cell><table-cell><p>label</p></table-cell><table-cell><p>time</p></table-cell>
      <table-cell number-columns-repeated="16380"/></table-row>
      <table-row><table-cell value-type="float" value="5000000001"><p>5E+09</p></table-cell>
      <table-cell value-type="string"><annotation><p>note</p></annotation><p>a &amp; b</p><p><s c="2"/>中文</p>
      </table-cell><table-cell value-type="boolean" boolean-value="true"><p>WAHR</p></table-cell>
      <table-cell value-type="date" date-value="2020-04-25T14:30:00"><p>25.04.20</p></table-cell></table-row>
      <table-row number-rows-repeated="2"><table-cell/></table-row>
      <table-row><table-cell><p>007</p></table-cell><table-cell><p>one <span>two</span></p></table-cell>
      <table-cell value-type="boolean" boolean-value="false"/><table-cell value-type="date" date-value="2020-04-26"/>
      </table-row><table-row><table-cell value-type="float" value="3"/><table-cell><p>ab</p></table-cell>
      <table-cell value-type="float" value="2.5"><p>2,5</p></table-cell></table-row>
      <table-row number-rows-repeated="1048570"><table-cell number-columns-repeated="16384"/></table-row>
      </table></document>)"}};
}

template <class... Numbers>
std::string little_endian(Numbers... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof(numbers)), ...);
  return bytes;
}

/// A compound file whose one stream lies in its third and later sectors.
inline std::string compound_file(std::string stream) {
  constexpr uint32_t kEnd = 0xFFFFFFFE;
  const auto size = static_cast<uint32_t>(stream.size());
  const uint32_t sectors = size / 512 + 1;
  std::string file = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
  const auto put = [&](size_t at, const std::string& bytes) {
    file.resize(at);
    file += bytes;
  };
  put(30, little_endian(uint16_t{9}));
  put(44, little_endian(1U, 1U, 0U, 0U, kEnd, 0U, kEnd, 0U, 0U));
  put(512, little_endian(kEnd, kEnd));
  for (uint32_t i = 1; i <= sectors; ++i) file += little_endian(i == sectors ? kEnd : 2 + i);
  put(1024 + 128, std::string("W\0o\0r\0k\0b\0o\0o\0k", 15));
  put(1024 + 128 + 116, little_endian(2U, size));
  stream.resize(size_t{512} * sectors);
  put(1536, stream);
  return file;
}

/// One shared text goes on in a second record, where its characters become wide.
inline std::string sample_xls() {
  using U16 = uint16_t;
  const auto record = [](U16 type, const std::string& body) { return little_endian(type, U16(body.size())) + body; };
  const auto text = [](const std::string& ascii) { return little_endian(U16(ascii.size()), '\0') + ascii; };
  const auto cell = [&](U16 type, U16 row, U16 column, U16 style, const std::string& value) {
    return record(type, little_endian(row, column, style) + value);
  };
  const std::string begin = record(0x809, little_endian(U16{0x600}));
  const std::string end = record(0x0A, "");
  std::string book = begin + record(0x41E, little_endian(U16{164}) + text("yyyy-mm-dd hh:mm"));
  for (const U16 format : {0, 164, 14}) book += record(0xE0, little_endian(U16{0}, format));
  book += record(0xFC, little_endian(2U, 2U) + text("one two") + little_endian(U16{10}, '\0') + "a & b\n  ");
  book += record(0x3C, little_endian('\1', u'中', u'文'));
  book += record(0x85, little_endian(uint32_t(book.size() + 17), U16{0}, '\1', '\0', 'S')) + end + begin;
  for (U16 column = 0; const char* name : {"id", "text", "label", "time"})
    book += cell(0x204, 0, column++, 0, text(name));
  book += cell(0x203, 1, 0, 0, little_endian(5000000001.0)) + cell(0xFD, 1, 1, 0, little_endian(1U)) +
          cell(0x205, 1, 2, 0, little_endian('\1', '\0')) + cell(0x203, 1, 3, 1, little_endian(43946.604166666664));
  book += cell(0x204, 2, 0, 0, text("007")) + cell(0xFD, 2, 1, 0, little_endian(0U)) +
          cell(0x06, 2, 2, 0, little_endian(0xFFFF000000000001)) + cell(0x27E, 2, 3, 2, little_endian(43947U << 2 | 2));
  book += cell(0xBD, 3, 0, 0, little_endian(3U << 2 | 2, U16{0}, 2U, U16{0}, 250U << 2 | 3, U16{2})) +
          cell(0x06, 3, 1, 0, little_endian(0xFFFF000000000000)) + record(0x207, text("ab"));
  return compound_file(book + end);
}

}  // namespace hearsay
