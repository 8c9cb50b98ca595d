#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/base/file.hpp"
#include "harness/base/serial_port.hpp"
#include "harness/base/supervisor.hpp"

namespace harness::measure {

struct SourceOptions {
  std::string name;  ///< a path, "-" or tcp://...
  std::optional<unsigned> baud;
  bool listen = false;
  std::optional<Duration> timeout;
};

/// Where a log comes from. While it exists, a signal that would end harness only sets
/// is_interrupted(), so that what has arrived is kept and a port gets its settings back.
class LogSource {
 public:
  enum class Kind { File, Pipe, Serial, Connection, Listener };

  /// Throws Error if it cannot be opened, or if an option is not for its kind.
  explicit LogSource(const SourceOptions& options);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// The next bytes; none if none come within `patience`. A listener gives whole lines, so that
  /// those of its connections do not mix.
  std::string read(Duration patience);

  /// The unfinished lines that a listener still holds.
  std::string rest();

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  /// The errno value that ended it; 0 at an ordinary end.
  [[nodiscard]] int failure() const { return failure_; }
  bool is_interrupted();

 private:
  struct Peer {
    Descriptor socket;
    std::string unfinished;
  };

  void open_tcp(const SourceOptions& options);
  void open_path(const SourceOptions& options);
  std::string read_peers(int milliseconds);

  std::optional<Supervisor> signals_;  // outlives `port_`
  std::string name_;
  Kind kind_ = Kind::File;
  Descriptor owned_;
  std::optional<SerialPort> port_;
  int descriptor_ = -1;
  std::vector<Peer> peers_;
  bool has_ended_ = false;
  int failure_ = 0;
};

}  // namespace harness::measure
