#include "io/markup.h"

#include <libxml/HTMLparser.h>
#include <libxml/parser.h>

#include <algorithm>
#include <array>
#include <exception>

#include "base/text.h"

namespace hearsay::io {
namespace {

using Parser = std::unique_ptr<xmlParserCtxt, decltype(&xmlFreeParserCtxt)>;

/// libxml2 describes an attribute by its name, prefix, namespace, and the start and end of its value.
constexpr size_t kAttributeFields = 5;

std::string_view view(const xmlChar* text) { return reinterpret_cast<const char*>(text); }
std::string_view view(const xmlChar* text, int64_t size) {
  return {reinterpret_cast<const char*>(text), static_cast<size_t>(size)};
}

struct XmlScan {
  const File& file;
  const XmlVisitor& visitor;
  xmlParserCtxt* parser = nullptr;
  std::exception_ptr failure;

  /// No exception may pass through the parser's C code.
  static void call(void* context, const auto& step) {
    auto& scan = *static_cast<XmlScan*>(context);
    try {
      if (!scan.failure) step(scan);
    } catch (...) {
      scan.failure = std::current_exception();
      xmlStopParser(scan.parser);
    }
  }
};

xmlSAXHandler xml_handler() {
  xmlSAXHandler handler{};
  handler.initialized = XML_SAX2_MAGIC;
  handler.startElementNs = [](void* context, const xmlChar* name, const xmlChar*, const xmlChar*, int, const xmlChar**,
                              int count, int, const xmlChar** attributes) {
    XmlScan::call(context,
                  [&](XmlScan& scan) { scan.visitor.open({view(name), {attributes, kAttributeFields * count}}); });
  };
  handler.endElementNs = [](void* context, const xmlChar* name, const xmlChar*, const xmlChar*) {
    XmlScan::call(context, [&](XmlScan& scan) { scan.visitor.close(view(name)); });
  };
  handler.characters = [](void* context, const xmlChar* text, int size) {
    XmlScan::call(context, [&](XmlScan& scan) { scan.visitor.text(view(text, size)); });
  };
  handler.ignorableWhitespace = handler.cdataBlock = handler.characters;
  handler.internalSubset = [](void* context, const xmlChar*, const xmlChar*, const xmlChar*) {
    XmlScan::call(context, [](XmlScan& scan) {
      throw InputError("{}: has a document type declaration, which is not read", scan.file.path());
    });
  };
  return handler;
}

struct HtmlScan {
  std::string text;
  bool is_hidden = false;

  void cross_tag(std::string_view name, bool opens) {
    constexpr std::array<std::string_view, 13> kBlocks{"p",  "div", "li", "blockquote", "pre", "tr", "td",
                                                       "h1", "h2",  "h3", "h4",         "h5",  "h6"};
    if (name == "script" || name == "style") is_hidden = opens;
    const bool ends_line = !text.ends_with('\n') && std::ranges::contains(kBlocks, name);
    if (ends_line || (opens && name == "br")) text += '\n';
  }
};

htmlSAXHandler html_handler() {
  htmlSAXHandler handler{};
  handler.startElement = [](void* scan, const xmlChar* name, const xmlChar**) {
    static_cast<HtmlScan*>(scan)->cross_tag(view(name), true);
  };
  handler.endElement = [](void* scan, const xmlChar* name) {
    static_cast<HtmlScan*>(scan)->cross_tag(view(name), false);
  };
  handler.characters = [](void* context, const xmlChar* text, int size) {
    auto& scan = *static_cast<HtmlScan*>(context);
    if (!scan.is_hidden) scan.text += view(text, size);
  };
  handler.ignorableWhitespace = handler.cdataBlock = handler.characters;
  return handler;
}

}  // namespace

std::string_view XmlTag::operator[](std::string_view attribute) const {
  for (size_t i = 0; i < attributes_.size(); i += kAttributeFields) {
    if (view(attributes_[i]) == attribute) return view(attributes_[i + 3], attributes_[i + 4] - attributes_[i + 3]);
  }
  return "";
}

void scan_xml(const File& file, const XmlVisitor& visitor) {
  constexpr size_t kChunkBytes = 1 << 16;
  const Mapping mapping = file.map_bytes();
  XmlScan scan{file, visitor};
  xmlSAXHandler handler = xml_handler();
  const Parser parser(xmlCreatePushParserCtxt(&handler, &scan, nullptr, 0, nullptr), xmlFreeParserCtxt);
  if (!parser) throw std::bad_alloc();
  scan.parser = parser.get();
  xmlCtxtSetOptions(parser.get(), XML_PARSE_NOENT | XML_PARSE_NO_XXE | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
  for (std::string_view rest = mapping.bytes;;) {
    const std::string_view chunk = rest.substr(0, kChunkBytes);
    rest.remove_prefix(chunk.size());
    xmlParseChunk(parser.get(), chunk.data(), static_cast<int>(chunk.size()), rest.empty() ? 1 : 0);
    if (scan.failure) std::rethrow_exception(scan.failure);
    if ((xmlCtxtGetStatus(parser.get()) & XML_STATUS_NOT_WELL_FORMED) != 0) {
      const xmlError* error = xmlCtxtGetLastError(parser.get());
      const bool is_known = error != nullptr && error->message != nullptr;
      Place{&file, is_known ? error->line : 1}.refuse("is not valid XML ({})",
                                                      is_known ? base::trim(error->message) : "unknown cause");
    }
    if (rest.empty()) return;
  }
}

std::string html_text(std::string_view html) {
  if (html.find_first_of("<&") == std::string_view::npos) return std::string(base::trim(html));
  static const htmlSAXHandler kHandler = html_handler();
  // Making a parser takes longer than reading a post.
  thread_local HtmlScan scan;
  thread_local const Parser parser(htmlNewSAXParserCtxt(&kHandler, &scan), xmlFreeParserCtxt);
  if (!parser) throw std::bad_alloc();
  scan.text.clear();
  scan.is_hidden = false;
  // With this option the parser only tokenises, so no depth or order of tags can make it drop text.
  constexpr int kOptions = HTML_PARSE_HTML5 | HTML_PARSE_HUGE | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING;
  htmlCtxtReadMemory(parser.get(), html.data(), static_cast<int>(html.size()), nullptr, "UTF-8", kOptions);
  return std::string(base::trim(scan.text));
}

}  // namespace hearsay::io
