#include "backends/native/cache_file.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace harness::native {
namespace {

constexpr size_t kMaxIdleCaches = 8;

/// Translations are never freed, so those of other programs take room from the next one. A cache
/// with more code than this serves only the programs that it knows.
constexpr size_t kMaxBytesToShare = Arena::kSize / 16;
constexpr size_t kMaxBytesToKeep = Arena::kSize / 2;

}  // namespace

void Unmap::operator()(char* memory) const { ::munmap(memory, size); }

std::unique_ptr<CacheFile> CachePool::take(
    const std::string& program, const std::function<bool(const CodeCache::Memory&)>& fits) {
  auto best = std::ranges::find_if(idle_, [&](const auto& file) {
    return fits(file->cache->memory()) && file->programs.contains(program);
  });
  if (best == idle_.end()) {
    best = std::ranges::find_if(idle_, [&](const auto& file) {
      return fits(file->cache->memory()) && file->cache->used() <= kMaxBytesToShare;
    });
  }
  if (best == idle_.end()) return nullptr;
  std::unique_ptr<CacheFile> file = std::move(*best);
  idle_.erase(best);
  return file;
}

void CachePool::give(std::unique_ptr<CacheFile> file) {
  if (!file->descriptor || file->cache->used() > kMaxBytesToKeep) return;
  file->cache->suspend_all();
  idle_.push_front(std::move(file));
  if (idle_.size() > kMaxIdleCaches) idle_.pop_back();
}

}  // namespace harness::native
