import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.apache.catalina.valves.AccessLogValve;

/**
 * Tomcat on loopback, which prints its port and serves until its input ends.
 *
 * <p>{@code /work} takes 5 ms, {@code /sleep} takes 400, and {@code /collect} makes a long pause.
 */
public final class Server {
  private record Node(Node next) {}

  static Node live;

  public static void main(String[] arguments) throws Exception {
    for (int count = 0; count < Integer.parseInt(arguments[0]); count++) {
      live = new Node(live);
    }
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir(".");
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    AccessLogValve log = new AccessLogValve();
    log.setPattern("%h %l %u %t \"%r\" %s %b %{msec}t %D");
    log.setRotatable(false);
    log.setBuffered(false);
    tomcat.getHost().getPipeline().addValve(log);
    StandardContext context = (StandardContext) tomcat.addContext("", null);
    context.setIgnoreAnnotations(true);
    Tomcat.addServlet(context, "all", new Pages());
    context.addServletMappingDecoded("/*", "all");
    tomcat.start();
    System.out.println(tomcat.getConnector().getLocalPort());
    System.in.read();
    System.exit(0);
  }

  @SuppressWarnings("serial")
  private static final class Pages extends HttpServlet {
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
      try {
        switch (request.getPathInfo()) {
          case "/collect" -> System.gc();
          case "/sleep" -> Thread.sleep(400);
          default -> Thread.sleep(5);
        }
      } catch (InterruptedException error) {
        throw new IllegalStateException(error);
      }
    }
  }
}
