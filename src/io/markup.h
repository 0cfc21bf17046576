#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "io/file.h"

/// XML and HTML, through libxml2.
namespace hearsay::io {

/// An element's start tag. Names have no namespace prefix.
class XmlTag {
 public:
  XmlTag(std::string_view name, std::span<const unsigned char* const> attributes)
      : name_(name), attributes_(attributes) {}

  std::string_view name() const { return name_; }
  /// The value of an attribute, or nothing if it is absent.
  std::string_view operator[](std::string_view attribute) const;

 private:
  std::string_view name_;
  std::span<const unsigned char* const> attributes_;
};

struct XmlVisitor {
  std::function<void(const XmlTag&)> open;
  /// A run of text may come in several pieces.
  std::function<void(std::string_view)> text = [](std::string_view) {};
  std::function<void(std::string_view name)> close = [](std::string_view) {};
};

/// Streams a file's elements. A document type declaration is refused, so no entity is ever loaded or expanded.
void scan_xml(const File& file, const XmlVisitor& visitor);

/// The text that a browser would show for a fragment of HTML. Paragraphs and breaks become line breaks.
std::string html_text(std::string_view html);

}  // namespace hearsay::io
