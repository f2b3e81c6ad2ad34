#include "tools/web/server/server.hpp"

#include <httplib.h>

#include <csignal>
#include <iostream>
#include <semaphore>

#include "sim/formats/embedded.hpp"
#include "sim/report/page/page.hpp"
#include "tools/web/server/job.hpp"

namespace trainsim {
namespace {

using httplib::Request;
using httplib::Response;

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t largest_request = 16U << 20U;
constexpr int most_runs = 4;
constexpr int most_connections = 32;
constexpr int deepest_request = 8;

/// Through a provider, because the library would otherwise spend longer compressing than loopback takes.
void send(Response& response, std::string text, const char* type) {
  const std::size_t size = text.size();
  response.set_content_provider(
      size, type, [text = std::move(text)](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        return offset + length <= text.size() && sink.write(&text[offset], length);
      });
}

void send(Response& response, const Json& json) { send(response, to_text(json), "application/json"); }

/// The status to refuse a request with, if any. Another site's page can reach a local port, under its own
/// name or ours, but cannot hide that name or its origin.
std::optional<int> refusal_of(const Request& request, int port) {
  const std::string host = request.get_header_value("Host");
  if (host != fmt::format("{}:{}", loopback, port) && host != fmt::format("localhost:{}", port)) return 403;
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) return 403;
  if (request.method == "GET" || request.method == "HEAD") return std::nullopt;
  // The limit on size holds only for a plain body of a stated length.
  if (!request.has_header("Content-Length") || request.has_header("Transfer-Encoding")) return 411;
  if (request.has_header("Content-Encoding") ||
      !request.get_header_value("Content-Type").starts_with("application/json"))
    return 415;
  return std::nullopt;
}

Json body_of(const Request& request) {
  return Json::parse(request.body, [](int depth, Json::parse_event_t /*event*/, const Json& /*parsed*/) {
    if (depth > deepest_request) throw InputError("the request is nested too deeply.");
    return true;
  });
}

Json or_its_error(const std::function<Json()>& answer) {
  try {
    return answer();
  } catch (const Json::exception& error) {
    return failure_of("input", error.what());
  } catch (const std::exception& error) {
    return {{"error", json_of_error(error)}};
  }
}

void add_files(httplib::Server& server) {
  const auto add = [&](const std::string& path, std::string_view name, std::string_view text) {
    const char* type = name.ends_with(".html")  ? "text/html; charset=utf-8"
                       : name.ends_with(".css") ? "text/css; charset=utf-8"
                       : name.ends_with(".svg") ? "image/svg+xml"
                                                : "text/javascript; charset=utf-8";
    server.Get(path, [type, text = std::string(text)](const Request& /*request*/, Response& response) {
      send(response, text, type);
    });
  };
  for (const EmbeddedFile& file : what_if_files())
    add(file.name.ends_with("/index.html") ? "/" : std::string(file.name.substr(file.name.find('/'))),
        file.name, file.text);
  add("/report.css", "report.css", page_style());
  add("/charts.js", "charts.js", page_script());
}

class Api {
 public:
  explicit Api(const std::optional<std::filesystem::path>& file) : documents_(file) {}

  void add_to(httplib::Server& server) {
    server.Get("/api/start", [this](const Request& /*request*/, Response& response) {
      send(response, documents_.start());
    });
    server.Post("/api/edit", [](const Request& request, Response& response) {
      send(response, or_its_error([&] {
             const Json body = body_of(request);
             return edited(body.at("text").get<std::string>(), body.value("set", Json::object()));
           }));
    });
    server.Post("/api/run", [this](const Request& request, Response& response) {
      response.set_chunked_content_provider(
          "application/x-ndjson", [this, &request](std::size_t /*offset*/, httplib::DataSink& sink) {
            stream_run(request, sink);
            return true;
          });
    });
  }

  void cancel_runs() { is_ending_ = true; }

 private:
  void stream_run(const Request& request, httplib::DataSink& sink) {
    const auto tell = [&](const Json& news) {
      const std::string line = to_text(news) + "\n";
      return !is_ending_ && sink.write(line.data(), line.size());
    };
    // A run that was just cancelled takes a moment to give up its place.
    if (places_.try_acquire_for(std::chrono::seconds(1))) {
      tell(or_its_error([&] { return run_for_page(body_of(request), documents_, tell); }));
      places_.release();
    } else {
      tell(failure_of("busy", fmt::format("{} runs are under way. Cancel one, or wait.", most_runs)));
    }
    sink.done();
  }

  Documents documents_;
  std::counting_semaphore<most_runs> places_{most_runs};
  std::atomic<bool> is_ending_ = false;
};

/// The library's own options would let a second server share the port.
int listen_on(httplib::Server& server, int port) {
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  const int bound = port == 0                             ? server.bind_to_any_port(loopback)
                    : server.bind_to_port(loopback, port) ? port
                                                          : -1;
  if (bound < 0)
    throw InputError("--port: {} is in use or not allowed. Choose another, or leave it out.", port);
  return bound;
}

}  // namespace

void serve(const std::optional<std::filesystem::path>& file, int port) {
  sigset_t endings;
  sigemptyset(&endings);
  for (const int ending : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&endings, ending);
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);

  Api api(file);
  httplib::Server server;
  port = listen_on(server, port);
  server.new_task_queue = [] { return new httplib::ThreadPool(most_connections); };
  server.set_payload_max_length(largest_request).set_tcp_nodelay(true);
  // The unread body of a refused request must not be taken for the next request.
  server.set_keep_alive_max_count(1).set_keep_alive_timeout(2);
  server.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        "frame-ancestors 'none'; base-uri 'none'"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Cache-Control", "no-store"}});
  server.set_pre_routing_handler([port](const Request& request, Response& response) {
    const std::optional<int> refusal = refusal_of(request, port);
    if (!refusal) return httplib::Server::HandlerResponse::Unhandled;
    response.status = *refusal;
    return httplib::Server::HandlerResponse::Handled;
  });
  add_files(server);
  api.add_to(server);

  std::cout << fmt::format("http://{}:{}/\nOpen it in a browser. Ctrl-C ends it.\n", loopback, port)
            << std::flush;
  const std::jthread listener([&] { server.listen_after_bind(); });
  int ending = 0;
  sigwait(&endings, &ending);
  api.cancel_runs();
  while (!server.is_running()) std::this_thread::yield();
  server.stop();
}

}  // namespace trainsim
