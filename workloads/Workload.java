import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Random;

/**
 * Gives a collector work, then prints what the JVM itself counted, for tests to compare with.
 *
 * <p>Usage: {@code Workload MEBIBYTES LIVE_PERCENT EXPLICIT_GCS}. It allocates that many mebibytes
 * of small arrays, keeps that share of the heap reachable, and calls {@code System.gc()} that many
 * times on the way. It compiles for Java 8.
 */
public final class Workload {
  /** With its header, each array takes one kibibyte. */
  private static final int ARRAY_LENGTH = 1024 - 16;

  private static final int KEEP_ONE_IN = 4;

  static volatile Object escaped;

  private Workload() {}

  public static void main(String[] arguments) {
    long arrays = Long.parseLong(arguments[0]) * 1024;
    long liveKibibytes = Runtime.getRuntime().maxMemory() / 1024 * Long.parseLong(arguments[1]) / 100;
    long arraysPerRequest = arrays / (Long.parseLong(arguments[2]) + 1);

    Object[] live = new Object[(int) liveKibibytes];
    Random random = new Random(1);
    for (int index = 0; index < arrays; index++) {
      byte[] array = new byte[ARRAY_LENGTH];
      escaped = array;
      if (index < live.length) {
        live[index] = array;
      } else if (index % KEEP_ONE_IN == 0) {
        live[random.nextInt(live.length)] = array;
      }
      if (index > 0 && index % arraysPerRequest == 0 && arrays - index >= arraysPerRequest) {
        System.gc();
      }
    }
    escaped = live;

    System.out.println("live-bytes " + liveKibibytes * 1024);
    for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
      System.out.println("collections " + bean.getCollectionCount() + " " + bean.getName());
    }
  }
}
