from django.urls import path

from annotation.views import ads, attributes, quality, review, setup, table, tagger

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
    path("table/extract/", table.extract, name="extract"),
    path("table/export/<slug:file_format>/", table.export, name="export"),
    path("attributes/", attributes.index, name="attributes"),
    path("attributes/add/", attributes.add, name="add_attribute"),
    path("attributes/<int:attribute_id>/", attributes.edit, name="edit_attribute"),
    path("attributes/<int:attribute_id>/merge/", attributes.merge, name="merge_attribute"),
    path("attributes/<int:attribute_id>/remove/", attributes.remove, name="remove_attribute"),
    path("attributes/<int:attribute_id>/restore/", attributes.restore, name="restore_attribute"),
    path("ads/", ads.index, name="ads"),
    path("ads/sample/", ads.add_sample, name="add_sample"),
    path("review/", review.index, name="review"),
    path("review/compare/", review.compare, name="compare"),
    path("review/<int:ad_id>/", review.ad, name="review_ad"),
    path("review/<int:ad_id>/<int:tagging_id>/use/", review.use, name="use_tagging"),
    path("review/<int:ad_id>/<int:tagging_id>/send-back/", review.send_back, name="send_back"),
    path("setup/", setup.page, name="setup"),
    path("setup/change/", setup.change, name="change_settings"),
    path("setup/borrow/", setup.borrow, name="borrow"),
    path("setup/own-model/", setup.use_own_model, name="use_own_model"),
]
