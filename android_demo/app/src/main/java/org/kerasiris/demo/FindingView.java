package org.kerasiris.demo;

import android.content.Context;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Paint;
import android.graphics.RectF;
import android.util.AttributeSet;
import android.view.View;

/** Shows the overlay that Python drew, as large as fits. */
public final class FindingView extends View {
    private final Paint smooth = new Paint(Paint.FILTER_BITMAP_FLAG);
    private final RectF bounds = new RectF();
    private Bitmap bitmap;

    public FindingView(Context context, AttributeSet attributes) {
        super(context, attributes);
    }

    /** Null clears it. */
    void show(Bitmap bitmap) {
        this.bitmap = bitmap;
        invalidate();
    }

    @Override
    protected void onDraw(Canvas canvas) {
        if (bitmap == null) {
            return;
        }
        float scale = Math.min((float) getWidth() / bitmap.getWidth(), (float) getHeight() / bitmap.getHeight());
        canvas.translate((getWidth() - scale * bitmap.getWidth()) / 2, (getHeight() - scale * bitmap.getHeight()) / 2);
        canvas.scale(scale, scale);
        bounds.set(0, 0, bitmap.getWidth(), bitmap.getHeight());
        canvas.drawBitmap(bitmap, null, bounds, smooth);
    }
}
