// `harness collect` on sources that have no end: a pseudo-terminal, loopback TCP and a pipe.

#include <asm/termbits.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/tcp.hpp"
#include "harness/base/text.hpp"
#include "harness/result/target.hpp"
#include "tests/support/stat.hpp"

namespace harness::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class CollectLive : public testing::Test {
 protected:
  /// Standard error goes to a file, which the test reads while harness runs.
  void start(const Arguments& arguments, const std::string& input = "/dev/null") {
    scratch.write("err", "");
    command.emplace(Arguments{"sh", "-c", R"(e=$1 i=$2; shift 2; exec "$@" 2>"$e" <"$i")", "sh",
                              scratch.path("err"), input, harness_path(), "collect", "--save",
                              scratch.path("result.json")} +
                    arguments);
  }

  [[nodiscard]] std::string said() const { return read_file(scratch.path("err")).value_or(""); }

  [[nodiscard]] bool says(const std::string& text) const {
    return eventually([&] { return said().find(text) != std::string::npos; });
  }

  /// Starts harness and returns the address that it listens on.
  std::string listen(const Arguments& arguments) {
    start(arguments);
    EXPECT_TRUE(says("\n"));
    return std::string(trim(said().substr(said().find("tcp://"))));
  }

  void interrupt() const {
    if (command) ::kill(command->pid(), SIGINT);
  }

  Stat finish() {
    Outcome outcome = command ? command->wait() : Outcome{-1};
    outcome.err = said();
    return {outcome, saved_run(scratch.path("result.json"))};
  }

  static void expect_whole(const Stat& collected) {
    EXPECT_EQ(collected.status, 0) << collected.err;
    EXPECT_EQ(collected.run["complete"], true);
    EXPECT_EQ(collected.region("filter")["counters"]["cycles"]["value"], 4000);
    EXPECT_EQ(collected.region("control")["counters"]["instructions"]["value"], 260);
  }

  static void expect_half(const Stat& collected, const std::string& cause) {
    EXPECT_EQ(collected.status, 2);
    EXPECT_THAT(collected.err, HasSubstr(cause + " before a whole report"));
    EXPECT_EQ(collected.run["complete"], false);
    EXPECT_EQ(collected.region("filter")["counters"]["cycles"]["value"], 4000);
  }

  Scratch scratch;
  std::optional<Command> command;
  const std::string log = read_file(source_path("tests/fixtures/wire-1-firmware.log")).value();
  const std::string half = log.substr(0, log.find("@harness1 0 6")) + "half-way\n";
};

class CollectSerial : public CollectLive {
 protected:
  void SetUp() override {
    ASSERT_TRUE(board && ::grantpt(board.get()) == 0 && ::unlockpt(board.get()) == 0);
    port = ::ptsname(board.get());
    held = Descriptor(::open(port.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  }

  void attach(const Arguments& options) {
    start(Arguments{port} + options);
    ASSERT_TRUE(says("waiting for a report")) << said();
  }

  [[nodiscard]] termios2 settings() const {
    termios2 now{};
    EXPECT_EQ(::ioctl(held.get(), TCGETS2, &now), 0);
    return now;
  }

  void expect_settings(const termios2& expected) const {
    const termios2 now = settings();
    EXPECT_EQ(std::memcmp(&now, &expected, sizeof now), 0);
  }

  Descriptor board{::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
  Descriptor held;
  std::string port;
};

TEST_F(CollectSerial, StopsAfterAWholeReportAndRestoresThePort) {
  const termios2 before = settings();
  attach({"--baud", "250000"});
  EXPECT_EQ(settings().c_ospeed, 250000U);
  EXPECT_EQ(settings().c_lflag & (ICANON | ECHO | ISIG), 0U);
  EXPECT_EQ(settings().c_cflag & (CSIZE | PARENB | CSTOPB | CRTSCTS), tcflag_t{CS8});
  write_all(board.get(), "\xff\x03\x04\x13" + half + log);
  expect_whole(finish());
  expect_settings(before);
}

TEST_F(CollectSerial, CtrlCKeepsWhatHasArrived) {
  const termios2 before = settings();
  const std::string sent = "\x1b[31mr\xc3\xa9\x1b[0m\a\xff\r\n" + half;
  attach({"--show-log", "--save-log", scratch.path("raw")});
  EXPECT_EQ(settings().c_ospeed, 115200U);
  write_all(board.get(), sent);
  ASSERT_TRUE(says("half-way"));
  interrupt();
  const Stat collected = finish();
  expect_half(collected, "interrupted");
  EXPECT_THAT(collected.err, HasSubstr("\nré\\x07\\xff\nXilinx"));
  EXPECT_THAT(collected.err, HasSubstr("motor: ready\nhalf-way\n"));
  EXPECT_EQ(read_file(scratch.path("raw")), sent);
  expect_settings(before);
}

TEST_F(CollectSerial, UnpluggingKeepsWhatHasArrived) {
  attach({"--show-log"});
  write_all(board.get(), half);
  ASSERT_TRUE(says("half-way"));
  board.close();
  expect_half(finish(), "unplugged or closed");
}

TEST_F(CollectSerial, SaysWhyNothingCame) {
  attach({"--timeout", "50ms"});
  const Stat collected = finish();
  EXPECT_EQ(collected.status, 2);
  EXPECT_THAT(collected.err, HasSubstr("sent nothing"));
  EXPECT_TRUE(collected.run.is_null());
}

TEST_F(CollectSerial, RefusesAPortThatItCannotHave) {
  ASSERT_EQ(::flock(held.get(), LOCK_EX), 0);
  expect_refusal(run_harness({"collect", port}), 2, {"in use"});
  expect_refusal(run_harness({"collect", "/dev/null"}), 2, {"no serial port"});
  expect_refusal(run_harness({"collect", "/dev/ttyAbsent"}), 2, {"plugged in"});
  if (::geteuid() == 0) return;  // root may open anything
  ASSERT_EQ(::fchmod(held.get(), 0), 0);
  expect_refusal(run_harness({"collect", port}), 2, {"Permission denied", "dialout"});
}

class CollectTcp : public CollectLive {
 protected:
  Descriptor serve(const Arguments& options) {
    const TcpListener server = tcp_listen({});
    start(Arguments{to_string(server.address)} + options);
    pollfd polled{server.socket.get(), POLLIN, 0};
    EXPECT_EQ(::poll(&polled, 1, 60'000), 1);
    return Descriptor(::accept(server.socket.get(), nullptr, nullptr));
  }

  [[nodiscard]] size_t runs() const {
    return nlohmann::json::parse(read_file(scratch.path("result.json")).value())["runs"].size();
  }
};

TEST_F(CollectTcp, StopsAfterTheFirstWholeReport) {
  const Descriptor board = serve({});
  write_all(board.get(), log + log);
  expect_whole(finish());
  EXPECT_EQ(runs(), 1U);
}

TEST_F(CollectTcp, ReadsAllReportsUntilTheServerCloses) {
  write_all(serve({"--reports", "all"}).get(), log + log + log);
  expect_whole(finish());
  EXPECT_EQ(runs(), 3U);
}

TEST_F(CollectTcp, FailsWithFewerReportsThanAskedFor) {
  write_all(serve({"--reports", "3"}).get(), log + log);
  const Stat collected = finish();
  EXPECT_EQ(collected.status, 2);
  EXPECT_THAT(collected.err, HasSubstr("closed after 2 of 3 whole reports"));
  EXPECT_EQ(runs(), 2U);
}

TEST_F(CollectTcp, ListensOnLoopbackAndKeepsConnectionsApart) {
  const TcpAddress address = parse_tcp_address(listen({"tcp://:0", "--show-log"}));
  EXPECT_EQ(address.host, "127.0.0.1");
  const Descriptor board = tcp_connect(address, 1min);
  const size_t cut = log.find("total=4000");
  write_all(board.get(), log.substr(0, cut));
  ASSERT_TRUE(says("motor: ready"));
  write_all(tcp_connect(address, 1min).get(), "a stranger");
  ASSERT_TRUE(says("a stranger"));
  write_all(board.get(), log.substr(cut));
  expect_whole(finish());
}

TEST_F(CollectTcp, ListensOnIpv6) {
  try {
    tcp_listen({.host = "::1"});
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  const std::string address = listen({"--listen", "tcp://[::1]:0"});
  EXPECT_THAT(address, testing::StartsWith("tcp://[::1]:"));
  write_all(tcp_connect(parse_tcp_address(address), 1min).get(), log);
  expect_whole(finish());
}

TEST_F(CollectTcp, AddsUpAProgramAndItsForkedChildren) {
  const Arguments forks = {program("regions", std::string(host_target()->name)), "forks"};
  const std::string address = listen({"--listen", "tcp://127.0.0.1:0"});
  EXPECT_EQ(run(Arguments{"env", "HARNESS_OUTPUT=" + address} + forks).err, "");
  const Stat collected = finish();
  EXPECT_EQ(collected.status, 0);
  EXPECT_EQ(collected.run["complete"], true);
  EXPECT_EQ(collected.run["regions"][0]["calls"], 3);
  EXPECT_EQ(runs(), 1U);
}

TEST_F(CollectTcp, RefusesWhatItCannotUse) {
  const auto refused = [](const Arguments& arguments, const std::string& part) {
    expect_refusal(run_harness(Arguments{"collect"} + arguments), 2, {part});
  };
  const TcpListener server = tcp_listen({});
  const std::string address = to_string(server.address);
  refused({"--listen", address}, "another port");
  refused({address, "--baud", "9600"}, "--baud is for a serial port");
  for (const char* const bad : {"tcp://", "tcp://127.0.0.1", "tcp://::1:5", "tcp://:65536"}) {
    refused({bad}, "bad address");
  }
  refused({"--listen", "-"}, "tcp://:PORT");
  refused({"-", "--reports", "0"}, "or all");
  const std::string file = scratch.write("log", log);
  refused({file, "--save-log", file}, "the input itself");

  // A socket that is bound and does not listen keeps its port from others, and refuses.
  const Descriptor bound = tcp_connect(server.address, 1min);
  sockaddr_in own{};
  socklen_t size = sizeof own;
  ASSERT_EQ(::getsockname(bound.get(), reinterpret_cast<sockaddr*>(&own), &size), 0);
  refused({to_string(TcpAddress{"127.0.0.1", ntohs(own.sin_port)})}, "add --listen");
}

class CollectPipe : public CollectLive {
 protected:
  void pipe_in(const std::string& bytes, const Arguments& options) {
    const std::string path = scratch.path("fifo");
    ASSERT_EQ(::mkfifo(path.c_str(), 0600), 0);
    writer = Descriptor(::open(path.c_str(), O_RDWR | O_CLOEXEC));
    write_all(writer.get(), bytes);
    start(Arguments{"-"} + options, path);
  }

  Descriptor writer;
};

TEST_F(CollectPipe, StopsAfterAReportThoughItStaysOpen) {
  pipe_in(log, {});
  const Stat collected = finish();
  expect_whole(collected);
  EXPECT_THAT(collected.err, HasSubstr("--reports all"));
}

TEST_F(CollectPipe, ATimeoutKeepsWhatHasArrived) {
  pipe_in(half, {"--timeout", "1s"});
  expect_half(finish(), "the time ran out");
}

TEST_F(CollectPipe, OneThatClosesReadsAsAFileDoes) {
  const std::string file = scratch.write("two.log", log + half);
  const Outcome piped = run({"sh", "-c", R"(cat "$1" | "$0" collect -)", harness_path(), file});
  EXPECT_EQ(piped.status, 0);
  EXPECT_THAT(piped.out, HasSubstr("cut short"));
  EXPECT_EQ(piped.out, run_harness({"collect", file}).out);
}

TEST_F(CollectPipe, MemoryDoesNotGrowWithTheLog) {
  const std::string script = R"(ulimit -d 32000; (head -c 100000000 /dev/zero; cat "$1") |
                                "$0" collect - --save "$2")";
  const std::string result = scratch.path("result.json");
  const Outcome outcome =
      run({"sh", "-c", script, harness_path(), scratch.write("log", log), result});
  expect_whole({outcome, saved_run(result)});
}

}  // namespace
}  // namespace harness::test
