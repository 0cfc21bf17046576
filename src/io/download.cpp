#include "io/download.h"

#include <curl/curl.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <memory>
#include <thread>

#include "base/error.h"
#include "base/format.h"
#include "base/progress.h"

namespace hearsay::io {
namespace {

struct Attempt {
  int64_t max_bytes = 0;
  std::string body;
  /// Empty on success.
  std::string problem;
  bool is_transient = false;
};

std::string sha256(const std::string& bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return base::hexadecimal(digest);
}

size_t receive(char* bytes, size_t, size_t count, void* context) {
  auto& attempt = *static_cast<Attempt*>(context);
  return std::ssize(attempt.body.append(bytes, count)) > attempt.max_bytes ? 0 : count;
}

Attempt try_once(const Download& request) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = owner.get();
  if (curl == nullptr) throw Error("cannot start libcurl");
  Attempt attempt{.max_bytes = request.size};
  std::array<char, CURL_ERROR_SIZE> detail{};
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 5L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, std::lround(std::ceil(request.timeout_seconds * 1000)));
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &attempt);
  const CURLcode result = curl_easy_perform(curl);
  if (result == CURLE_URL_MALFORMAT || result == CURLE_UNSUPPORTED_PROTOCOL) {
    throw InputError("{}: is not an http or https address", request.url);
  }

  if (result != CURLE_OK && result != CURLE_WRITE_ERROR) {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    attempt.problem = detail[0] != '\0' ? detail.data() : curl_easy_strerror(result);
    attempt.is_transient = status < 400 || status >= 500 || status == 408 || status == 429;
  } else if (sha256(attempt.body) != request.sha256) {
    attempt.problem = base::format("it has the wrong checksum; expected SHA-256 {}", request.sha256);
    attempt.is_transient = std::ssize(attempt.body) < request.size;
  }
  return attempt;
}

}  // namespace

std::string download(const Download& request) {
  for (int64_t failures = 0;; ++failures) {
    Attempt attempt = try_once(request);
    if (attempt.problem.empty()) return std::move(attempt.body);
    if (!attempt.is_transient || failures == request.retries)
      throw Error("{}: cannot download: {}", request.url, attempt.problem);
    base::note("{}: {}; trying again", request.url, attempt.problem);
    std::this_thread::sleep_for(std::chrono::milliseconds(500 << std::min<int64_t>(failures, 5)));
  }
}

}  // namespace hearsay::io
