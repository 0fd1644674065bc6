import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.SoftReference;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.apache.catalina.valves.AccessLogValve;

/**
 * A shop on embedded Tomcat, and one customer who sends it a fixed number of requests on loopback.
 *
 * <p>The properties below give it the habits of real servers. It exits with status 1 if a request
 * fails. It compiles for Java 11.
 */
public final class Shop {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int TIMEOUT_MILLIS = 30_000;
  private static final long DEADLINE_NANOS = 150_000_000_000L;
  private static final int PRODUCTS = 60_000;
  private static final int PRODUCTS_ON_A_PAGE = 300;

  private static final int REQUESTS = Integer.getInteger("shop.requests", 4000);

  /** The customer waits this long after each request. */
  private static final int REST_MILLIS = Integer.getInteger("shop.rest", 0);

  /** Whether Tomcat writes tomcat/access.log. */
  private static final boolean LOGS_REQUESTS = Boolean.getBoolean("shop.log");

  /** How many sessions are kept. With as many as there are requests, none ever ends. */
  private static final int SESSIONS = Integer.getInteger("shop.sessions", 400);

  /** Each request starts a session of this many kibibytes, and ends the oldest. */
  private static final int SESSION_KIBIBYTES = Integer.getInteger("shop.session", 1);

  /** Each request leaves this many kibibytes in a cache that only soft references bound. */
  private static final int CACHED_KIBIBYTES = Integer.getInteger("shop.cached", 0);

  /** Each request copies its page through a new buffer of this many kibibytes. */
  private static final int BUFFER_KIBIBYTES = Integer.getInteger("shop.buffer", 64);

  /** One request in this many calls {@code System.gc()}. */
  private static final int COLLECT_EVERY = Integer.getInteger("shop.collect", Integer.MAX_VALUE);

  private Shop() {}

  @SuppressWarnings("serial")
  private static final class Pages extends HttpServlet {
    private final List<String> products = new ArrayList<>();
    private final Object[] sessions = new Object[SESSIONS];
    private final Map<Integer, SoftReference<Object>> cache = new HashMap<>();

    Pages() {
      for (int id = 0; id < PRODUCTS; id++) {
        products.add("Product " + id + ", which is " + "very ".repeat(id % 40) + "good");
      }
    }

    @Override
    protected synchronized void doGet(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      int number = Integer.parseInt(request.getParameter("page"));
      sessions[number % SESSIONS] = new byte[SESSION_KIBIBYTES][1024];
      if (CACHED_KIBIBYTES > 0) {
        cache.put(number, new SoftReference<>(new byte[CACHED_KIBIBYTES][1024]));
      }
      if (number % COLLECT_EVERY == 0) {
        System.gc();
      }
      StringBuilder page = new StringBuilder();
      for (int row = 0; row < PRODUCTS_ON_A_PAGE; row++) {
        page.append("<li>".concat(products.get((number * 31 + row) % PRODUCTS)).concat("</li>"));
      }
      byte[] buffer = new byte[BUFFER_KIBIBYTES * 1024];
      byte[] text = page.toString().getBytes("UTF-8");
      int length = Math.min(text.length, 4096);
      System.arraycopy(text, 0, buffer, 0, length);
      response.setContentLength(length);
      response.getOutputStream().write(buffer, 0, length);
    }
  }

  private static AccessLogValve accessLog() {
    AccessLogValve log = new AccessLogValve();
    log.setDirectory(".");
    log.setPrefix("access.log");
    log.setRotatable(false);
    log.setBuffered(false);
    log.setPattern("%h %l %u %t \"%r\" %s %b %{msec}t duration=%Dus");
    return log;
  }

  private static int serve() throws LifecycleException {
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir("tomcat");
    tomcat.setSilent(true);
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", LOOPBACK);
    // Tomcat.addContext would read annotations, which takes another library.
    StandardContext context = new StandardContext();
    context.setPath("");
    context.setIgnoreAnnotations(true);
    context.addLifecycleListener(event -> context.setConfigured(true));
    tomcat.getHost().addChild(context);
    Tomcat.addServlet(context, "pages", new Pages()).addMapping("/");
    if (LOGS_REQUESTS) {
      tomcat.getHost().getPipeline().addValve(accessLog());
    }
    tomcat.start();
    return tomcat.getConnector().getLocalPort();
  }

  private static void browse(int port) throws IOException, InterruptedException {
    long start = System.nanoTime();
    for (int number = 1; number <= REQUESTS; number++) {
      if (System.nanoTime() - start > DEADLINE_NANOS + number * 1_000_000L * REST_MILLIS) {
        throw new IOException("out of time at request " + number);
      }
      URI page = URI.create("http://" + LOOPBACK + ":" + port + "/?page=" + number);
      HttpURLConnection connection = (HttpURLConnection) page.toURL().openConnection(Proxy.NO_PROXY);
      connection.setConnectTimeout(TIMEOUT_MILLIS);
      connection.setReadTimeout(TIMEOUT_MILLIS);
      try (InputStream body = connection.getInputStream()) {
        body.transferTo(OutputStream.nullOutputStream());
      }
      if (REST_MILLIS > 0) {
        Thread.sleep(REST_MILLIS);
      }
    }
  }

  public static void main(String[] arguments) {
    int status = 1;
    try {
      browse(serve());
      status = 0;
    } catch (IOException | InterruptedException | LifecycleException | OutOfMemoryError failure) {
      failure.printStackTrace();
    } finally {
      // Tomcat's threads would keep the process alive.
      System.exit(status);
    }
  }
}
