#include "text/word_vectors.h"

#include <archive.h>

#include <algorithm>
#include <cmath>
#include <istream>
#include <memory>

#include "base/error.h"
#include "base/format.h"
#include "base/text.h"
#include "text/tokeniser.h"

namespace hearsay::text {
namespace {

constexpr int64_t kMaxWidth = 1 << 14;

class Decompressed : public std::streambuf {
 public:
  explicit Decompressed(const base::Path& path) : path_(path) {
    base::require_file(path);
    archive_read_support_filter_all(archive_.get());
    archive_read_support_format_zip(archive_.get());
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    check(archive_read_open_filename(archive_.get(), path.c_str(), block_.size()));
    if (!next_file()) throw InputError("{}: is empty", path.string());
  }

 protected:
  int_type underflow() override {
    if (ended_) return traits_type::eof();
    const int64_t size = check(archive_read_data(archive_.get(), block_.data(), block_.size()));
    ended_ = size == 0;
    if (ended_ && next_file())
      throw InputError("{}: holds several files; unpack the one that you want", path_.string());
    setg(block_.data(), block_.data(), block_.data() + size);
    return size == 0 ? traits_type::eof() : traits_type::to_int_type(block_[0]);
  }

 private:
  bool next_file() {
    archive_entry* entry = nullptr;
    return check(archive_read_next_header(archive_.get(), &entry)) != ARCHIVE_EOF;
  }

  int64_t check(int64_t result) const {
    if (result >= 0) return result;
    const char* cause = archive_error_string(archive_.get());
    throw InputError("{}: cannot read: {}", path_.string(), cause != nullptr ? cause : "it is damaged");
  }

  base::Path path_;
  bool ended_ = false;
  std::vector<char> block_ = std::vector<char>(1 << 18);
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
};

class Reader {
 public:
  Reader(const base::Path& path, const Vocabulary& vocabulary)
      : path_(path), vocabulary_(vocabulary), row_of_(vocabulary.words().size(), -1), exact_(row_of_.size()) {}

  WordVectors read() && {
    Decompressed bytes(path_);
    std::istream in(&bytes);
    in.exceptions(std::ios::badbit);
    const std::string name = base::lower(path_.filename().string());
    const bool binary = name.ends_with(".bin") || name.contains(".bin.");
    for (std::string line; (!binary || declared_ < 0) && std::getline(in, line);) {
      ++line_;
      std::string_view text = line;
      if (line_ == 1 && text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
      if (base::trim(text).empty() || (result_.width == 0 && read_first(text))) continue;
      if (binary) refuse("a binary word2vec file begins with its number of words and its width");
      read_text(base::trim(text), in.eof());
    }
    while (binary && seen_ < declared_) read_binary(in);
    if (binary && !(in >> std::ws).eof()) refuse("goes on after its last vector; if it is text, do not name it .bin");
    if (seen_ == 0 || seen_ < declared_) refuse(base::format("ends after {} vectors; it is cut short", seen_));
    return std::move(result_);
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError("{}:{}: {}", path_.string(), line_, cause);
  }

  /// Takes the width from the first line. Returns true if that line is word2vec's header.
  bool read_first(std::string_view line) {
    const auto fields = base::words(line);
    const auto count = base::parse_number<int64_t>(fields[0]);
    const auto width = base::parse_number<int64_t>(fields.back());
    const bool is_header = fields.size() == 2 && count && width;
    result_.width = is_header ? *width : std::ssize(fields) - 1;
    if (result_.width < 1 || result_.width > kMaxWidth || !base::parse_number<float>(fields.back())) {
      refuse("expected a word and its numbers, separated by spaces");
    }
    if (is_header) declared_ = *count;
    return is_header;
  }

  /// Where to store this word's vector, or null if it is not needed.
  float* destination_for(const std::string& word) {
    const std::string folded = fold(word);
    const auto id = vocabulary_.find(folded);
    if (!id || exact_[*id] || (row_of_[*id] >= 0 && folded != word)) return nullptr;
    exact_[*id] = folded == word;
    if (row_of_[*id] < 0) {
      row_of_[*id] = std::ssize(result_.words);
      result_.words.push_back(*id);
      result_.values.resize(result_.values.size() + result_.width);
    }
    return &result_.values[row_of_[*id] * result_.width];
  }

  /// Lines of unknown words are not parsed, except a last line with no line break, where a download may have stopped.
  void read_text(std::string_view line, bool is_unended) {
    ++seen_;
    const std::string word(line.substr(0, line.find_first_of(" \t")));
    if (!is_unended && !vocabulary_.find(fold(word))) return;
    const auto fields = base::words(line);
    // Some of GloVe's entries are several words.
    if (std::ssize(fields) > result_.width + 1 && !base::parse_number<float>(fields[1])) return;
    if (std::ssize(fields) != result_.width + 1) {
      refuse(
          base::format("\"{}\" has {} numbers, where the first word has {}", word, fields.size() - 1, result_.width));
    }
    float* place = destination_for(word);
    for (int64_t i = 0; place != nullptr && i < result_.width; ++i) {
      const auto value = base::parse_number<double>(fields[i + 1]);
      if (!value || !std::isfinite(static_cast<float>(*value)))
        refuse(base::format("\"{}\" is not a finite number", fields[i + 1]));
      place[i] = static_cast<float>(*value);
    }
  }

  void read_binary(std::istream& in) {
    std::string word;
    std::getline(in, word, ' ');
    const auto bytes = static_cast<std::streamsize>(result_.width * sizeof(float));
    float* place = destination_for(std::string(base::trim(word)));
    if ((place != nullptr ? in.read(reinterpret_cast<char*>(place), bytes) : in.ignore(bytes)).gcount() != bytes) {
      refuse(base::format("ends after {} of {} vectors; it is cut short", seen_, declared_));
    }
    ++seen_;
    if (place != nullptr && !std::all_of(place, place + result_.width, [](float x) { return std::isfinite(x); })) {
      refuse(base::format("vector {} is not finite", seen_));
    }
  }

  const base::Path& path_;
  const Vocabulary& vocabulary_;
  std::vector<int64_t> row_of_;
  std::vector<bool> exact_;
  WordVectors result_;
  int64_t line_ = 0;
  int64_t seen_ = 0;
  int64_t declared_ = -1;
};

}  // namespace

WordVectors read_word_vectors(const base::Path& path, const Vocabulary& vocabulary) {
  return Reader(path, vocabulary).read();
}

}  // namespace hearsay::text
