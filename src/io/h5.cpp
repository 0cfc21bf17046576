#include "io/h5.h"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <ranges>
#include <utility>

#include "base/error.h"

namespace hearsay::io {
namespace {

constexpr int64_t kChunkBytes = 1 << 16;

class Handle {
 public:
  Handle(hid_t id = H5I_INVALID_HID) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

struct Column {
  Handle data;
  int64_t rows = 0;
  int64_t width = 0;
  int64_t last_offset = 0;

  int rank() const { return width > 0 ? 2 : 1; }
  std::array<hsize_t, 2> shape(int64_t count) const {
    return {static_cast<hsize_t>(count), static_cast<hsize_t>(width)};
  }
  /// The HDF5 dataspaces of rows [begin, end), in memory and in the file.
  std::pair<Handle, Handle> select(int64_t begin, int64_t end) const {
    Handle in_file = H5Dget_space(data);
    const std::array<hsize_t, 2> start{static_cast<hsize_t>(begin), 0};
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, shape(end - begin).data(), nullptr);
    return {H5Screate_simple(rank(), shape(end - begin).data(), nullptr), std::move(in_file)};
  }
};

std::string deepest_error() {
  std::string cause = "unknown cause";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* out) -> herr_t {
    if (depth == 0) *static_cast<std::string*>(out) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  return cause;
}

/// Takes a global lock, since not every build of HDF5 is thread-safe, and stops HDF5 from printing its own errors.
std::unique_lock<std::recursive_mutex> lock_hdf5() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  // HDF5's exit handler crashes on a file that could not be closed because the disk was full.
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

Handle file_access() {
  Handle access = H5Pcreate(H5P_FILE_ACCESS);
  // The 1.10 format checksums its metadata. File locks are unreliable on shared file systems.
  H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
  H5Pset_file_locking(access, false, true);
  H5Pset_cache(access, 0, 61, 4 * kChunkBytes, 1);
  return access;
}

Handle without_timestamps(hid_t list_class) {
  Handle list = H5Pcreate(list_class);
  H5Pset_obj_track_times(list, false);
  return list;
}

}  // namespace

struct H5File::State {
  base::Path path;
  std::optional<base::Draft> draft;
  Handle file;
  std::map<std::string, Column> columns;

  static hid_t native(Type type) {
    if (type.real) return type.size == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    if (type.size == 1) return type.is_signed ? H5T_NATIVE_INT8 : H5T_NATIVE_UINT8;
    if (type.size == 4) return type.is_signed ? H5T_NATIVE_INT32 : H5T_NATIVE_UINT32;
    return type.is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
  }

  template <class Result>
  Result check(Result result, std::string_view place) const {
    if (result >= 0) return result;
    if (draft) {
      const int cause = errno;
      const bool full = cause == ENOSPC || cause == EFBIG || cause == EDQUOT;
      throw Error("{}: cannot write {}: {}", path.string(), place, full ? std::strerror(cause) : deepest_error());
    }
    throw InputError("{}: cannot read {}; it is truncated, damaged or another kind of file ({})", path.string(), place,
                     deepest_error());
  }

  Column& find(const std::string& name) {
    if (const auto found = columns.find(name); found != columns.end()) return found->second;
    Handle data = check(H5Dopen2(file, name.c_str(), H5P_DEFAULT), name);
    const Handle space = check(H5Dget_space(data), name);
    check(2 - H5Sget_simple_extent_ndims(space), name);
    std::array<hsize_t, 2> shape{};
    H5Sget_simple_extent_dims(space, shape.data(), nullptr);
    return columns[name] = {std::move(data), static_cast<int64_t>(shape[0]), static_cast<int64_t>(shape[1])};
  }

  /// Columns of variable-length strings have no `fill`, and can have no checksum.
  Column& find_or_make(const std::string& name, hid_t type, int64_t width, const void* fill) {
    if (const auto found = columns.find(name); found != columns.end()) return found->second;
    Column column{.width = width};
    const auto row_bytes = static_cast<int64_t>(H5Tget_size(type)) * std::max<int64_t>(width, 1);
    const Handle creation = without_timestamps(H5P_DATASET_CREATE);
    H5Pset_chunk(creation, column.rank(), column.shape(std::max<int64_t>(kChunkBytes / row_bytes, 1)).data());
    if (fill != nullptr) {
      H5Pset_fletcher32(creation);
      H5Pset_fill_value(creation, type, fill);
    }
    const Handle links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links, 1);
    const std::array<hsize_t, 2> limit{H5S_UNLIMITED, static_cast<hsize_t>(width)};
    const Handle space = H5Screate_simple(column.rank(), column.shape(0).data(), limit.data());
    column.data = check(H5Dcreate2(file, name.c_str(), type, space, links, creation, H5P_DEFAULT), name);
    return columns[name] = std::move(column);
  }

  /// Appends rows. If `values` is null, they keep the fill value.
  void grow(const std::string& name, Column& column, hid_t type, int64_t rows, const void* values) const {
    column.rows += rows;
    check(H5Dset_extent(column.data, column.shape(column.rows).data()), name);
    if (rows == 0 || values == nullptr) return;
    const auto [in_memory, in_file] = column.select(column.rows - rows, column.rows);
    check(H5Dwrite(column.data, type, in_memory, in_file, H5P_DEFAULT, values), name);
  }
};

H5File::H5File(std::unique_ptr<State> state) : state_(std::move(state)) {}
H5File::H5File(H5File&&) noexcept = default;
H5File& H5File::operator=(H5File&&) noexcept = default;

H5File::~H5File() {
  const auto lock = lock_hdf5();
  state_.reset();
}

H5File H5File::create(const base::Path& path) {
  const auto lock = lock_hdf5();
  auto state = std::make_unique<State>();
  state->path = path;
  const base::Path& draft = state->draft.emplace(path).path();
  state->file = state->check(
      H5Fcreate(draft.c_str(), H5F_ACC_TRUNC, without_timestamps(H5P_FILE_CREATE), file_access()), "the file");
  return H5File(std::move(state));
}

H5File H5File::open(const base::Path& path) {
  base::require_file(path);
  const auto lock = lock_hdf5();
  auto state = std::make_unique<State>();
  state->path = path;
  state->file = state->check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, file_access()), "it as HDF5");
  return H5File(std::move(state));
}

void H5File::append_raw(const std::string& column, Type type, const void* values, int64_t count, int64_t width,
                        const void* fill) {
  const auto lock = lock_hdf5();
  const auto* bytes = static_cast<const char*>(values);
  const bool only_fill = count == 0 || (std::memcmp(bytes, fill, type.size) == 0 &&
                                        std::memcmp(bytes, bytes + type.size, (count - 1) * type.size) == 0);
  const hid_t native = State::native(type);
  state_->grow(column, state_->find_or_make(column, native, width, fill), native, count / std::max<int64_t>(width, 1),
               only_fill ? nullptr : values);
}

void H5File::append_texts(const std::string& column, std::span<const std::string_view> texts) {
  std::vector<uint8_t> bytes;
  std::vector<int64_t> sizes;
  sizes.reserve(texts.size());
  for (const std::string_view text : texts) {
    bytes.append_range(text);
    sizes.push_back(std::ssize(text));
  }
  append(column + "/bytes", bytes);
  append_offsets(column + "/offsets", std::move(sizes));
}

void H5File::append_labels(const std::string& column, const std::vector<std::string>& labels) {
  const auto lock = lock_hdf5();
  const Handle type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  const std::vector pointers(std::from_range, labels | std::views::transform(&std::string::c_str));
  state_->grow(column, state_->find_or_make(column, type, 0, nullptr), type, std::ssize(labels),
               static_cast<const void*>(pointers.data()));
}

void H5File::append_offsets(const std::string& column, std::vector<int64_t> sizes) {
  if (!state_->columns.contains(column)) append(column, std::vector<int64_t>{0});
  int64_t& last = state_->columns.at(column).last_offset;
  for (int64_t& size : sizes) size = last += size;
  append(column, sizes);
}

void H5File::set_attribute(const std::string& name, int64_t value) {
  const auto lock = lock_hdf5();
  const Handle scalar = H5Screate(H5S_SCALAR);
  const Handle attribute =
      state_->check(H5Acreate2(state_->file, name.c_str(), H5T_NATIVE_INT64, scalar, H5P_DEFAULT, H5P_DEFAULT), name);
  state_->check(H5Awrite(attribute, H5T_NATIVE_INT64, &value), name);
}

void H5File::commit() {
  const auto lock = lock_hdf5();
  for (auto& [name, column] : state_->columns) state_->check(H5Dclose(column.data.release()), name);
  state_->check(H5Fclose(state_->file.release()), "the file");
  state_->draft->commit();
}

const base::Path& H5File::path() const { return state_->path; }

bool H5File::has(const std::string& column) const {
  const auto lock = lock_hdf5();
  return H5Lexists(state_->file, column.c_str(), H5P_DEFAULT) > 0;
}

int64_t H5File::rows(const std::string& column) const {
  const auto lock = lock_hdf5();
  return state_->find(column).rows;
}

int64_t H5File::width(const std::string& column) const {
  const auto lock = lock_hdf5();
  return state_->find(column).width;
}

bool H5File::has_attribute(const std::string& name) const {
  const auto lock = lock_hdf5();
  return H5Aexists(state_->file, name.c_str()) > 0;
}

int64_t H5File::attribute(const std::string& name) const {
  const auto lock = lock_hdf5();
  const Handle attribute = state_->check(H5Aopen(state_->file, name.c_str(), H5P_DEFAULT), name);
  const Handle space = H5Aget_space(attribute);
  state_->check(H5Sget_simple_extent_npoints(space) == 1 ? 0 : -1, name);
  int64_t value = 0;
  state_->check(H5Aread(attribute, H5T_NATIVE_INT64, &value), name);
  return value;
}

int64_t H5File::format_version(std::string_view kind, int64_t newest) const {
  if (!has_attribute("format_version")) throw InputError("{}: is not a {}", path().string(), kind);
  const int64_t version = attribute("format_version");
  if (version < 1 || version > newest) {
    throw InputError("{}: has format version {}, and this release reads up to {}; upgrade Hearsay", path().string(),
                     version, newest);
  }
  return version;
}

int64_t H5File::count_values(const std::string& column, int64_t begin, int64_t end) const {
  if (begin < 0 || begin > end || end > rows(column)) {
    throw InputError("{}: is damaged: {} has no rows {} to {}", path().string(), column, begin, end);
  }
  return (end - begin) * std::max<int64_t>(width(column), 1);
}

void H5File::read_raw(const std::string& column, Type type, int64_t begin, int64_t end, void* values) const {
  if (begin == end) return;
  const auto lock = lock_hdf5();
  const Column& found = state_->find(column);
  const auto [in_memory, in_file] = found.select(begin, end);
  state_->check(H5Dread(found.data, State::native(type), in_memory, in_file, H5P_DEFAULT, values), column);
}

std::vector<int64_t> H5File::read_offsets(const std::string& column, int64_t begin, int64_t end) const {
  auto offsets = read<int64_t>(column, begin, end + 1);
  if (!std::ranges::is_sorted(offsets)) throw InputError("{}: is damaged: {} is out of order", path().string(), column);
  return offsets;
}

std::vector<std::string> H5File::read_texts(const std::string& column, int64_t begin, int64_t end) const {
  const auto offsets = read_offsets(column + "/offsets", begin, end);
  const auto bytes = read<uint8_t>(column + "/bytes", offsets.front(), offsets.back());
  std::vector<std::string> texts(end - begin);
  for (size_t i = 0; i < texts.size(); ++i) {
    texts[i].assign(reinterpret_cast<const char*>(bytes.data()) + offsets[i] - offsets[0], offsets[i + 1] - offsets[i]);
  }
  return texts;
}

std::vector<std::string> H5File::read_texts(const std::string& column) const {
  return read_texts(column, 0, rows(column + "/offsets") - 1);
}

}  // namespace hearsay::io
