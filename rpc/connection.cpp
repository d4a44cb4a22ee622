#include "rpc/connection.h"

#include "indexer/support/error.h"
#include "rpc/framing.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <csignal>
#include <fcntl.h>

namespace heatlens {
namespace {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;

class AsioConnection final : public Connection {
public:
  explicit AsioConnection(const Endpoint &endpoint) {
    std::signal(SIGPIPE, SIG_IGN);
    if (!endpoint.pipe.empty()) {
      connect<asio::local::stream_protocol>({endpoint.pipe});
    } else if (endpoint.port) {
      connect<asio::ip::tcp>({asio::ip::address_v4::loopback(), endpoint.port});
    } else {
      adopt(STDIN_FILENO, STDOUT_FILENO);
      // What a library prints must not end up between the messages.
      ::dup2(STDERR_FILENO, STDOUT_FILENO);
    }
  }

  void post(Job job) override { asio::post(main_, std::move(job)); }
  void inBackground(Job job) override { asio::post(background_, std::move(job)); }

  void after(std::chrono::milliseconds delay, Job job) override {
    const auto timer = std::make_shared<asio::steady_timer>(main_, delay);
    timer->async_wait([timer, job = std::move(job)](ErrorCode) { job(); });
  }

  void send(std::string bytes) override {
    if (queued_.size() > mostMessageBytes)
      return main_.stop();
    queued_.empty() ? queued_ = std::move(bytes) : queued_ += bytes;
    writeQueued();
  }

  void stop() override {
    isStopping_ = true;
    after(std::chrono::seconds(2), [this] { main_.stop(); });
    writeQueued();
  }

  void run(std::function<void(llvm::StringRef)> receive) override {
    receive_ = std::move(receive);
    read();
    main_.run();
  }

  void joinBackground() override {
    background_.stop();
    background_.join();
  }

private:
  template <typename Protocol> void connect(const Protocol::endpoint &peer) {
    typename Protocol::socket socket(main_);
    socket.connect(peer);
    if constexpr (std::is_same_v<Protocol, asio::ip::tcp>)
      socket.set_option(asio::ip::tcp::no_delay(true));
    adopt(socket.native_handle(), socket.native_handle());
  }

  /// Takes copies that workers do not inherit.
  void adopt(int input, int output) {
    input_.assign(::fcntl(input, F_DUPFD_CLOEXEC, 3));
    output_.assign(::fcntl(output, F_DUPFD_CLOEXEC, 3));
  }

  void read() {
    input_.async_read_some(asio::buffer(received_), [this](ErrorCode error, size_t size) {
      if (error)
        return stop();
      receive_({received_.data(), size});
      read();
    });
  }

  void writeQueued() {
    if (!writing_.empty())
      return;
    if (queued_.empty()) {
      if (isStopping_)
        main_.stop();
      return;
    }
    writing_ = std::exchange(queued_, {});
    asio::async_write(output_, asio::buffer(writing_), [this](ErrorCode error, size_t) {
      writing_.clear();
      error ? main_.stop() : writeQueued();
    });
  }

  asio::io_context main_{1};
  /// More than there are cores, since most of these threads wait for a worker process.
  asio::thread_pool background_{32};
  asio::posix::stream_descriptor input_{main_};
  asio::posix::stream_descriptor output_{main_};
  std::function<void(llvm::StringRef)> receive_;
  std::array<char, 64 << 10> received_{};
  std::string queued_;
  std::string writing_;
  bool isStopping_ = false;
};

} // namespace

std::unique_ptr<Connection> Connection::open(const Endpoint &endpoint) {
  try {
    return std::make_unique<AsioConnection>(endpoint);
  } catch (const boost::system::system_error &error) {
    fail("{0}: cannot connect to the client: {1}",
         !endpoint.pipe.empty() ? endpoint.pipe
         : endpoint.port        ? text("port {0}", endpoint.port)
                                : "standard input",
         error.code().message());
  }
}

} // namespace heatlens
