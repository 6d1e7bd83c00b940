package org.kerasiris.demo.core;

import com.chaquo.python.PyObject;

/** What to draw for one picture. */
public final class Finding {
    /** The upright picture with each mask tinted and each outline drawn. */
    public final byte[] rgba;
    public final int width;
    public final int height;
    public final String report;

    Finding(PyObject found) {
        // Closed at once: the garbage collector cannot see the megabytes that Python holds for it.
        try (PyObject pixels = found.get("rgba")) {
            rgba = pixels.toJava(byte[].class);
        }
        width = found.get("width").toInt();
        height = found.get("height").toInt();
        report = found.get("report").toString();
    }
}
