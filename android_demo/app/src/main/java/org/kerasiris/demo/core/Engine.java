package org.kerasiris.demo.core;

import com.chaquo.python.PyObject;
import com.chaquo.python.Python;
import java.io.File;
import java.io.IOException;

/** Every call between Java and bridge.py. Use it from one thread, once Python has started. */
public final class Engine {
    public interface Decoder {
        Picture decode(File file) throws IOException;
    }

    private final Decoder decoder;
    private final PyObject bridge;

    public Engine(Decoder decoder) {
        this.decoder = decoder;
        bridge = Python.getInstance().getModule("iris_demo.bridge").callAttr("Bridge", this);
    }

    public Picture openingPicture() throws IOException {
        return decode(bridge.callAttr("opening_picture").toString());
    }

    /** A live picture follows each eye from the last one; a still is searched for every eye. */
    public Finding analyse(Picture picture, boolean scanAndCluster, boolean live) {
        try (PyObject found = bridge.callAttr("analyse", picture, scanAndCluster, live)) {
            return new Finding(found);
        }
    }

    public String selfTest() {
        return bridge.callAttr("self_test").toString();
    }

    /** Called by Python. */
    public LiteRtNetwork openNetwork(String path) {
        return new LiteRtNetwork(new File(path));
    }

    /** Called by Python. */
    public Picture decode(String path) throws IOException {
        return decoder.decode(new File(path));
    }
}
