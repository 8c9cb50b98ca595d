import java.util.stream.LongStream;

/** Prints the sum of i*i for i below argv[0], from threads, in code that is hot enough to compile. */
public class Workers {
  static int lengthOf(String text) {
    try {
      return text.length();
    } catch (NullPointerException expected) {
      return -1;
    }
  }

  public static void main(String[] words) {
    long started = System.nanoTime();
    long total = LongStream.range(0, Long.parseLong(words[0])).parallel().map(i -> i * i).sum();
    for (int i = 0; i < 100000; ++i) lengthOf("hot");
    System.gc();
    System.out.println(total + " " + (lengthOf(null) == -1 && System.nanoTime() > started));
  }
}
