package org.kerasiris.demo;

import android.Manifest;
import android.app.Activity;
import android.content.Intent;
import android.content.pm.PackageManager;
import android.graphics.Bitmap;
import android.graphics.ImageDecoder;
import android.os.Bundle;
import android.widget.Switch;
import android.widget.TextView;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.kerasiris.demo.core.Engine;
import org.kerasiris.demo.core.Finding;
import org.kerasiris.demo.core.Picture;
import org.kerasiris.demo.core.Worker;

/** Passes pictures from the gallery and the camera to the worker, and shows what it finds. */
public final class MainActivity extends Activity implements LiveCamera.Listener {
    private interface Still {
        Picture decode(Engine engine) throws IOException;
    }

    private static final int PICK_PICTURE = 1;
    private static final int ASK_FOR_CAMERA = 2;

    private Worker worker;
    private FindingView view;
    private TextView report;
    /** Kept so that the switch can run it again. */
    private Still still = Engine::openingPicture;
    private LiveCamera camera;
    private boolean live;
    private boolean facingUser = true;
    private volatile boolean scanAndCluster;

    @Override
    protected void onCreate(Bundle state) {
        super.onCreate(state);
        setContentView(R.layout.main);
        worker = ((IrisApplication) getApplication()).worker;
        view = (FindingView) findViewById(R.id.finding);
        report = (TextView) findViewById(R.id.report);
        findViewById(R.id.gallery).setOnClickListener(button -> pickPicture());
        findViewById(R.id.live).setOnClickListener(button -> askForCamera());
        findViewById(R.id.photo).setOnClickListener(button -> camera.takePhoto());
        findViewById(R.id.self_test).setOnClickListener(
                button -> startActivity(new Intent(this, SelfTestActivity.class)));
        ((Switch) findViewById(R.id.scan_and_cluster)).setOnCheckedChangeListener((button, on) -> {
            scanAndCluster = on;
            if (!live) {
                showStill(still);
            }
        });
        showStill(still);
    }

    @Override
    protected void onStart() {
        super.onStart();
        setLive(live);
    }

    @Override
    protected void onStop() {
        closeCamera();
        super.onStop();
    }

    private void pickPicture() {
        Intent pick = new Intent(Intent.ACTION_GET_CONTENT).setType("image/*").addCategory(Intent.CATEGORY_OPENABLE);
        startActivityForResult(pick, PICK_PICTURE);
    }

    @Override
    protected void onActivityResult(int request, int result, Intent picked) {
        if (result == RESULT_OK && picked != null && picked.getData() != null) {
            ImageDecoder.Source source = ImageDecoder.createSource(getContentResolver(), picked.getData());
            showStill(engine -> Decoding.decode(source));
        }
    }

    private void askForCamera() {
        if (checkSelfPermission(Manifest.permission.CAMERA) != PackageManager.PERMISSION_GRANTED) {
            requestPermissions(new String[] {Manifest.permission.CAMERA}, ASK_FOR_CAMERA);
            return;
        }
        if (live) {
            facingUser = !facingUser;
        }
        setLive(true);
    }

    @Override
    public void onRequestPermissionsResult(int request, String[] permissions, int[] results) {
        // The results are empty if the question was interrupted.
        if (results.length > 0 && results[0] == PackageManager.PERMISSION_GRANTED) {
            setLive(true);
        } else {
            report.setText(R.string.camera_refused);
        }
    }

    private void setLive(boolean on) {
        closeCamera();
        live = on;
        camera = on ? new LiveCamera(this, facingUser, this) : null;
        view.setKeepScreenOn(on);
        findViewById(R.id.photo).setEnabled(on);
        ((TextView) findViewById(R.id.live)).setText(on ? R.string.switch_camera : R.string.live);
    }

    private void closeCamera() {
        if (camera != null) {
            camera.close();
        }
    }

    @Override
    public void onFrame(Picture frame, long nanosToCopy) {
        worker.offer(engine -> analyse(engine, frame, nanosToCopy, true), this::showFailure);
    }

    @Override
    public void onPhoto(ByteBuffer jpeg) {
        runOnUiThread(() -> showStill(engine -> Decoding.decode(ImageDecoder.createSource(jpeg))));
    }

    @Override
    public void onCameraFailure(String reason) {
        runOnUiThread(() -> {
            setLive(false);
            report.setText(getString(R.string.camera_failed, reason));
        });
    }

    private void showStill(Still chosen) {
        setLive(false);
        still = chosen;
        report.setText(R.string.working);
        worker.submit(engine -> {
            long start = System.nanoTime();
            Picture picture = chosen.decode(engine);
            analyse(engine, picture, System.nanoTime() - start, false);
        }, this::showFailure);
    }

    /** Runs on the worker. */
    private void analyse(Engine engine, Picture picture, long nanosToDecode, boolean isFrame) {
        long start = System.nanoTime();
        Finding finding = engine.analyse(picture, scanAndCluster, isFrame);
        long nanosToAnalyse = System.nanoTime() - start;
        String text = getString(R.string.report, finding.report, nanosToDecode / 1e6, nanosToAnalyse / 1e6);
        Bitmap bitmap = Bitmap.createBitmap(finding.width, finding.height, Bitmap.Config.ARGB_8888);
        bitmap.copyPixelsFromBuffer(ByteBuffer.wrap(finding.rgba));
        runOnUiThread(() -> {
            if (isFrame == live) {
                view.show(bitmap);
                report.setText(text);
            }
        });
    }

    private void showFailure(Throwable failure) {
        runOnUiThread(() -> {
            view.show(null);
            report.setText(getString(R.string.failed, failure));
        });
    }
}
