import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.core.Instances;

/**
 * Runs Weka for record.py. Each input line is a job, with tabs between its fields: training file,
 * test file, classifier, options. The answer is the model's printout, "@", a line per test row
 * (its class, then its probabilities), and "@" again.
 */
public class RunWeka {
    public static void main(String[] arguments) throws Exception {
        BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in));
        for (String job = jobs.readLine(); job != null; job = jobs.readLine()) {
            String[] fields = job.split("\t");
            String[] options = Arrays.copyOfRange(fields, 3, fields.length);
            Classifier model = Classifier.forName("weka.classifiers.trees." + fields[2], options);
            model.buildClassifier(read(fields[0]));
            System.out.println(model + "\n@");
            Instances test = read(fields[1]);
            for (int row = 0; row < test.numInstances(); row++) {
                StringBuilder line = new StringBuilder();
                line.append(model.classifyInstance(test.instance(row)));
                for (double probability : model.distributionForInstance(test.instance(row))) {
                    line.append(' ').append(probability);
                }
                System.out.println(line);
            }
            System.out.println("@");
        }
    }

    private static Instances read(String path) throws Exception {
        Instances rows = new Instances(new BufferedReader(new FileReader(path)));
        rows.setClassIndex(rows.numAttributes() - 1);
        return rows;
    }
}
