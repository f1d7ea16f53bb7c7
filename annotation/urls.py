from django.urls import path

from annotation.views import ads, attributes, quality, setup, table, tagger

app_name = "annotation"
urlpatterns = [
    path("tag/", tagger.page, name="tag"),
    path("tag/news/", tagger.news, name="tag_news"),
    path("tag/ad/", tagger.ad, name="tag_ad"),
    path("tag/row/", tagger.row, name="tag_row"),
    path("tag/save/", tagger.save, name="tag_save"),
    path("tag/attribute/", tagger.attribute, name="tag_attribute"),
    path("quality/", quality.page, name="quality"),
    path("quality/measure/", quality.measure, name="measure"),
    path("quality/words/", quality.words, name="words"),
    path("table/", table.page, name="table"),
    path("table/extract/", table.extract, name="extract"),
    path("table/export/<slug:file_format>/", table.export, name="export"),
    path("attributes/", attributes.index, name="attributes"),
    path("attributes/add/", attributes.add, name="add_attribute"),
    path("attributes/<int:attribute_id>/", attributes.edit, name="edit_attribute"),
    path("attributes/<int:attribute_id>/merge/", attributes.merge, name="merge_attribute"),
    path("attributes/<int:attribute_id>/remove/", attributes.remove, name="remove_attribute"),
    path("attributes/<int:attribute_id>/restore/", attributes.restore, name="restore_attribute"),
    path("ads/", ads.index, name="ads"),
    path("ads/upload/", ads.upload, name="upload"),
    path("ads/sample/", ads.add_sample, name="add_sample"),
    path("ads/preview/", ads.preview, name="preview"),
    path("ads/accept/", ads.accept, name="accept"),
    path("ads/<int:batch_id>/options/", ads.set_options, name="set_options"),
    path("ads/<int:batch_id>/again/", ads.preview_again, name="preview_again"),
    path("ads/<int:batch_id>/discard/", ads.discard, name="discard"),
    path("setup/", setup.page, name="setup"),
    path("setup/change/", setup.change, name="change_settings"),
    path("setup/borrow/", setup.borrow, name="borrow"),
    path("setup/own-model/", setup.use_own_model, name="use_own_model"),
]
