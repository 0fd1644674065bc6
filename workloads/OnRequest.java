/**
 * Collects once for each byte of input, and prints "ready" and how many collections it has made
 * before it reads the next.
 *
 * <p>Given arguments, it runs them as a command instead, as a build tool starts a JVM for tests. It
 * compiles for Java 8.
 */
public final class OnRequest {
  private OnRequest() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments.length > 0) {
      System.exit(new ProcessBuilder(arguments).inheritIO().start().waitFor());
    }
    for (int collections = 0; ; collections++) {
      System.out.println("ready " + collections);
      if (System.in.read() < 0) {
        return;
      }
      System.gc();
    }
  }
}
